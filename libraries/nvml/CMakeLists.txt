# NVML, and nvidia-smi on top of it. A toolkit need not have NVML's header or a library to copy the
# exports from, so nvml.h declares the part of the interface that Ocelot provides.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(nvml SHARED ${sources})
ocelot_compile_by_folder(nvml)
target_link_libraries(nvml PRIVATE ocelot_libraries)
set(exports "${CMAKE_CURRENT_BINARY_DIR}/exports.map")
file(CONFIGURE OUTPUT "${exports}" CONTENT "{ global: nvml*; local: *; };\n")
target_link_options(nvml PRIVATE LINKER:--no-undefined LINKER:-Bsymbolic "LINKER:--version-script=${exports}")
set_target_properties(nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1 CXX_VISIBILITY_PRESET default
                                      INSTALL_RPATH "$ORIGIN" BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS nvml LIBRARY DESTINATION lib/ocelot)

# It lies in a folder of its own, which only `ocelot run` puts on PATH.
file(GLOB smi_sources CONFIGURE_DEPENDS smi/*.cpp)
add_executable(nvidia-smi ${smi_sources})
ocelot_compile_by_folder(nvidia-smi)
target_compile_options(nvidia-smi PRIVATE ${OPTIMISE_LIGHTLY})
target_include_directories(nvidia-smi PRIVATE "${PROJECT_BINARY_DIR}/layers/libraries")
target_link_libraries(nvidia-smi PRIVATE nvml ocelot_base)
set_target_properties(nvidia-smi PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/libexec/ocelot"
                                            INSTALL_RPATH "$ORIGIN/../../lib/ocelot" BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS nvidia-smi RUNTIME DESTINATION libexec/ocelot)
add_dependencies(drop_in_libraries nvml nvidia-smi)
