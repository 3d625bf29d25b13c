# Every process of a run loads the shim, so it may need nothing but the C library. shim/hook.cpp
# explains how the shim, the scanner and the redirector work together.
file(GLOB shim_sources CONFIGURE_DEPENDS shim/*.cpp)
add_library(ocelot-intercept MODULE ${shim_sources})
target_include_directories(ocelot-intercept PRIVATE "$<TARGET_PROPERTY:ocelot_base,INTERFACE_INCLUDE_DIRECTORIES>"
                                                    "${PROJECT_BINARY_DIR}/layers/runtime")
target_compile_options(ocelot-intercept PRIVATE -fno-exceptions -fno-rtti -fno-sanitize=all)
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/shim/exports.map")
target_link_options(ocelot-intercept PRIVATE -fno-sanitize=all "LINKER:--version-script=${exports}"
                    LINKER:--wrap=_ZSt24__throw_out_of_range_fmtPKcz)
target_link_libraries(ocelot-intercept PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(ocelot-intercept PROPERTIES LINK_DEPENDS "${exports}")
ocelot_compile_by_folder(ocelot-intercept)

# The scanner finds NVIDIA's runtime in a program or library, loaded or on disk.
file(GLOB scanner_sources CONFIGURE_DEPENDS scanner/*.cpp)
add_library(ocelot_scanner STATIC ${scanner_sources} shim/runtime_detection.cpp)
ocelot_compile_by_folder(ocelot_scanner)
target_include_directories(ocelot_scanner PUBLIC "${PROJECT_BINARY_DIR}/layers/runtime")
target_link_libraries(ocelot_scanner PUBLIC ocelot_base PRIVATE Zydis::Zydis)
# The command needs the thread sanitizer too: it links this, and loads the stand-in for the driver.
target_link_options(ocelot_scanner INTERFACE ${SANITIZER_FLAGS})

# The shim loads the redirector only when it finds code to patch.
file(GLOB redirector_sources CONFIGURE_DEPENDS redirector/*.cpp)
add_library(ocelot-redirector MODULE ${redirector_sources})
ocelot_compile_by_folder(ocelot-redirector)
target_link_libraries(ocelot-redirector PRIVATE ocelot_scanner)
ocelot_limit_exports(ocelot-redirector)
target_link_options(ocelot-redirector PRIVATE LINKER:--no-undefined)

add_dependencies(ocelot-intercept ocelot-redirector ocelot-nvtx cudart cudart12 cuda_driver)

# The folder that the gpu back end has on LD_LIBRARY_PATH (run_environment.h).
set(gpu_folder "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}-gpu")
file(MAKE_DIRECTORY "${gpu_folder}")
foreach(library libcudart.so.12 libcudart.so.13 libcuda.so.1 libocelot-core.so libocelot-intercept.so
                libocelot-redirector.so)
  file(CREATE_LINK "../ocelot/${library}" "${gpu_folder}/${library}" SYMBOLIC)
endforeach()
install(DIRECTORY "${gpu_folder}" DESTINATION lib)
