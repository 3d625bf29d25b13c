# What clients such as Triton and PyTorch need, tested without them. scripts/test-clients runs the real ones.

set(programs "${CMAKE_CURRENT_BINARY_DIR}")
target_sources(clients_tests PRIVATE ../command/command.cpp)
target_compile_options(clients_tests PRIVATE -O0)
target_compile_definitions(clients_tests PRIVATE "OCELOT_COMMAND=\"$<TARGET_FILE:ocelot>\""
                           "OCELOT_TEST_DIR=\"${PROJECT_BINARY_DIR}/tests\"" "OCELOT_TOOLKIT=\"${CUDA_BIN_DIR}\"")

# client_program(NAME LIBRARY...): a host program from fixtures/NAME.cpp.
function(client_program name)
  add_executable(${name} fixtures/${name}.cpp)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${programs}")
  target_link_libraries(${name} PRIVATE CUDA::headers ${ARGN})
  add_dependencies(clients_tests ${name})
endfunction()

ocelot_cuda_program("${programs}/stub_kernels" SOURCES "${CMAKE_CURRENT_SOURCE_DIR}/fixtures/stub_kernels.cu"
                    FLAGS -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=compute_90)
add_custom_target(client_fixtures DEPENDS "${programs}/stub_kernels")
add_dependencies(clients_tests client_fixtures test_fixtures)

client_program(launch_module "${CUDA_DRIVER_STUB}")
set_target_properties(launch_module PROPERTIES SKIP_BUILD_RPATH ON)
add_library(like_warp SHARED fixtures/like_warp.cpp)
set_target_properties(like_warp PROPERTIES CXX_VISIBILITY_PRESET default SKIP_BUILD_RPATH ON
                      LIBRARY_OUTPUT_DIRECTORY "${programs}")
target_link_libraries(like_warp PRIVATE CUDA::headers)
client_program(driver_versions like_warp "${CUDA_DRIVER_STUB}")
set_target_properties(driver_versions PROPERTIES SKIP_BUILD_RPATH ON LINK_OPTIONS "LINKER:-rpath,${programs}")
if(EXISTS "${CUDA_INCLUDE_DIR}/nvJitLink.h" AND EXISTS "${CUDA_LIBRARY_DIR}/libnvrtc.so")
  client_program(compile_at_run_time "${CUDA_LIBRARY_DIR}/libnvrtc.so" "${CUDA_LIBRARY_DIR}/libnvJitLink.so")
endif()

find_program(PYTEST NAMES pytest-3 pytest)
add_test(NAME clients/pytest_plugin COMMAND "${PYTEST}" -p no:cacheprovider "${CMAKE_CURRENT_SOURCE_DIR}/pytest/test_plugin.py")
set_tests_properties(clients/pytest_plugin PROPERTIES
  ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/python;PYTEST_PLUGINS=ocelot_cuda.pytest_plugin"
  ENVIRONMENT_MODIFICATION "PATH=path_list_prepend:${OCELOT_COMMAND_DIR}" DISABLED $<NOT:$<BOOL:${PYTEST}>>)
