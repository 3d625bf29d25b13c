find_package(GTest REQUIRED)
include(GoogleTest)

# ocelot_gtest(NAME): a GoogleTest program from the folder of that name.
function(ocelot_gtest name)
  file(GLOB sources CONFIGURE_DEPENDS "${name}/*.cpp")
  add_executable(${name}_tests ${sources})
  ocelot_compile_by_folder(${name}_tests)
  target_link_libraries(${name}_tests PRIVATE ocelot_base GTest::gmock GTest::gtest_main)
  target_compile_options(${name}_tests PRIVATE -O1)
  target_compile_definitions(${name}_tests PRIVATE "OCELOT_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\""
                             "OCELOT_LIBRARIES=\"${CMAKE_LIBRARY_OUTPUT_DIRECTORY}\"")
  gtest_discover_tests(${name}_tests TEST_PREFIX "${name}/" DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT ${TEST_TIMEOUT})
endfunction()

set(assemble "${CMAKE_CURRENT_SOURCE_DIR}/assemble_for_gpu" "${PROJECT_BINARY_DIR}" "${CUDA_BIN_DIR}/ptxas")
add_subdirectory(stand_in)
add_subdirectory(programs)

add_subdirectory(forms)
ocelot_gtest(random)
target_link_libraries(random_tests PRIVATE form_kernels)

ocelot_gtest(unit)
target_link_libraries(unit_tests PRIVATE ocelot_emulator)
target_sources(unit_tests PRIVATE ../runtime/devices/cache_tuner.cpp ../runtime/devices/cluster_ranges.cpp)
target_include_directories(unit_tests PRIVATE "${PROJECT_BINARY_DIR}/layers/runtime")

if(CMAKE_CROSSCOMPILING)
  add_subdirectory(aarch64)
  return()
endif()

ocelot_gtest(llvm)
target_link_libraries(llvm_tests PRIVATE LLVM::LLVM)
target_sources(llvm_tests PRIVATE ../translator/jit/llvm_errors.cpp)
target_include_directories(llvm_tests PRIVATE "${PROJECT_BINARY_DIR}/layers/translator")

set(fixtures "${CMAKE_CURRENT_BINARY_DIR}/fixtures")
set(scenarios "${CMAKE_CURRENT_SOURCE_DIR}/command/fixtures/scenarios.cu")
ocelot_cuda_program("${fixtures}/scenarios" SOURCES "${scenarios}" FLAGS -lineinfo)
ocelot_cuda_program("${fixtures}/without_ptx" SOURCES "${scenarios}" FLAGS -gencode arch=compute_80,code=sm_80)
set(built_fixtures "${fixtures}/scenarios" "${fixtures}/without_ptx")
set(flags_for_measured -lineinfo)
set(flags_for_cluster_misuses -gencode arch=compute_90a,code=compute_90a)
foreach(name api cluster_misuses engine_switch measured switching mishaps)
  ocelot_cuda_program("${fixtures}/${name}" SOURCES "${CMAKE_CURRENT_SOURCE_DIR}/command/fixtures/${name}.cu"
                      FLAGS ${flags_for_${name}} "-I${CMAKE_CURRENT_SOURCE_DIR}/programs" "-I${OCELOT_INCLUDE_DIR}"
                      LINK "-L${CUDA_STUB_DIR}" -Xlinker --as-needed -lcuda)
  list(APPEND built_fixtures "${fixtures}/${name}")
endforeach()
ocelot_cuda_program("${fixtures}/libmishaps.so" SOURCES "${CMAKE_CURRENT_SOURCE_DIR}/command/fixtures/mishaps.cu"
                    FLAGS -Xcompiler -fPIC LINK -shared)
ocelot_cuda_program("${fixtures}/libapi.so" SOURCES "${CMAKE_CURRENT_SOURCE_DIR}/command/fixtures/api_library.cu"
                    FLAGS -O2 -Xcompiler -fPIC LINK -shared)
add_custom_target(test_fixtures DEPENDS ${built_fixtures} "${fixtures}/libmishaps.so" "${fixtures}/libapi.so")

ocelot_gtest(command)
target_compile_definitions(command_tests PRIVATE "OCELOT_COMMAND=\"$<TARGET_FILE:ocelot>\""
                           "OCELOT_TEST_DIR=\"${CMAKE_CURRENT_BINARY_DIR}\"" "OCELOT_PTXAS=\"${CUDA_BIN_DIR}/ptxas\""
                           "OCELOT_DRIVER_STUB=\"${CUDA_DRIVER_STUB}\"" "OCELOT_STAND_IN=\"$<TARGET_FILE:ocelot-stand-in>\"")
set_source_files_properties(command/install_test.cpp PROPERTIES COMPILE_DEFINITIONS
  "OCELOT_NVCC=\"${NVCC}\";OCELOT_CMAKE=\"${CMAKE_COMMAND}\";OCELOT_CTEST=\"${CMAKE_CTEST_COMMAND}\";OCELOT_CPACK=\"${CMAKE_CPACK_COMMAND}\"")
target_link_libraries(command_tests PRIVATE CUDA::headers)
add_subdirectory(command/binaries)
add_dependencies(command_tests test_fixtures test_binaries ocelot-stand-in)
include(command/fixtures/compile.cmake)
include(command/fixtures/device_fixtures.cmake)
include(command/fixtures/gpu_fixtures.cmake)

ocelot_cuda_program("${fixtures}/workload" SOURCES "${CMAKE_CURRENT_SOURCE_DIR}/reports/fixtures/workload.cu" FLAGS -lineinfo)
ocelot_cuda_program("${fixtures}/sample-0.1.0" SOURCES "${CMAKE_CURRENT_SOURCE_DIR}/reports/released/0.1.0/sample.cu"
                    FLAGS -lineinfo -g)
add_custom_target(report_fixtures DEPENDS "${fixtures}/workload" "${fixtures}/sample-0.1.0")

ocelot_gtest(reports)
target_sources(reports_tests PRIVATE command/command.cpp)
target_compile_options(reports_tests PRIVATE -O0)
target_compile_definitions(reports_tests PRIVATE "OCELOT_COMMAND=\"$<TARGET_FILE:ocelot>\""
                           "OCELOT_TEST_DIR=\"${CMAKE_CURRENT_BINARY_DIR}\"")
add_dependencies(reports_tests report_fixtures)

add_test(NAME command/Gpu:hardware COMMAND command_tests --gtest_filter=Gpu.*)
set_tests_properties(command/Gpu:hardware PROPERTIES LABELS hardware ENVIRONMENT OCELOT_TEST_HARDWARE=1
                                                     SKIP_REGULAR_EXPRESSION "PASSED  . 0 tests")

# ptxas assembles two small fixtures here. The test programs take far longer, and are left to scripts/test-ptxas.
add_test(NAME gpu/assembles_with_built_in_tools COMMAND ${assemble} "${fixtures}/switching" "${fixtures}/measured")
add_test(NAME gpu/assembles_with_thread_state COMMAND ${assemble} "${fixtures}/switching")
set_tests_properties(gpu/assembles_with_thread_state PROPERTIES ENVIRONMENT
                     "TOOLS=trace ${PROJECT_BINARY_DIR}/examples/tools/trip_counts.ptx")

ocelot_gtest(estimates)
add_subdirectory(estimates)
add_test(NAME gpu/assembles_textures_with_built_in_tools COMMAND ${assemble} "${PROJECT_BINARY_DIR}/tests/programs/textures/surfaces")
ocelot_gtest(check)
add_subdirectory(check)
ocelot_gtest(debug)
add_subdirectory(debug)
ocelot_gtest(clients)
add_subdirectory(clients)
add_subdirectory(fuzz)
add_subdirectory(libraries)
