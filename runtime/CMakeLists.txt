if(OCELOT_SANITIZERS STREQUAL thread)
  ocelot_sanitize()
endif()

# The toolkit's own runtime says how each error is worded.
set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated")
file(MAKE_DIRECTORY "${generated}")
if(CMAKE_CROSSCOMPILING)
  # That runtime is the build machine's, as is what nvcc compiles by default.
  set(list_errors "${CMAKE_CURRENT_SOURCE_DIR}/generate/list_errors.cpp")
  add_custom_command(OUTPUT "${generated}/errors.inc" COMMAND "${NVCC}" -std=c++20 "${list_errors}" -o list_errors
                     COMMAND ./list_errors "${generated}/errors.inc" DEPENDS "${list_errors}")
else()
  add_executable(list_errors generate/list_errors.cpp)
  target_link_libraries(list_errors PRIVATE CUDA::headers "${CUDA_RUNTIME_LIBRARY}")
  add_custom_command(OUTPUT "${generated}/errors.inc" COMMAND list_errors "${generated}/errors.inc" DEPENDS list_errors)
endif()

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS core/*.cpp devices/*.cpp observers/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "/observers/nvtx/[^/]*$")
add_library(ocelot-core SHARED ${core_sources} "${generated}/errors.inc")
target_include_directories(ocelot-core SYSTEM PRIVATE "${generated}")
ocelot_layer_headers(ocelot-core)
ocelot_compile_by_folder(ocelot-core DEPTH 2)
target_precompile_headers(ocelot-core PRIVATE ${COMMON_HEADERS} [["emulator/executable.h"]] [["emulator/thread_block.h"]])
set_target_properties(ocelot-core PROPERTIES CXX_VISIBILITY_PRESET default)
target_link_libraries(ocelot-core PUBLIC ocelot_emulator CUDA::headers
                                  PRIVATE ocelot_instrument ocelot_translator_loader Threads::Threads)
# Its threads outlive any dlclose.
target_link_options(ocelot-core PRIVATE LINKER:--no-undefined LINKER:-z,nodelete LINKER:-Bsymbolic)
ocelot_limit_exports(ocelot-core)
add_dependencies(ocelot-core ocelot-translator ocelot-dwarf)

add_library(ocelot-nvtx MODULE observers/nvtx/injection.cpp observers/nvtx/memory_extension.cpp)
ocelot_compile_by_folder(ocelot-nvtx)
target_compile_options(ocelot-nvtx PRIVATE ${OPTIMISE_LIGHTLY})
target_link_libraries(ocelot-nvtx PRIVATE ocelot-core)
ocelot_limit_exports(ocelot-nvtx)

# `ocelot check` puts this folder on PYTHONPATH.
configure_file(observers/check/sitecustomize.py "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/check/sitecustomize.py" COPYONLY)
install(FILES observers/check/sitecustomize.py DESTINATION lib/ocelot/check)

add_subdirectory(api)
add_subdirectory(intercept)
