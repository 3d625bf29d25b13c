find_package(GTest REQUIRED)
include(GoogleTest)

# ocelot_gtest(NAME): a GoogleTest program from the folder of that name.
function(ocelot_gtest name)
  file(GLOB sources CONFIGURE_DEPENDS "${name}/*.cpp")
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE ocelot_base GTest::gmock GTest::gtest_main)
  target_compile_options(${name}_tests PRIVATE -O1)
  target_compile_definitions(${name}_tests PRIVATE "OCELOT_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\""
                             "OCELOT_LIBRARIES=\"${CMAKE_LIBRARY_OUTPUT_DIRECTORY}\"")
  gtest_discover_tests(${name}_tests TEST_PREFIX "${name}/" DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)
endfunction()

add_subdirectory(programs)

ocelot_gtest(random)
target_link_libraries(random_tests PRIVATE ocelot_translator_loader)
add_dependencies(random_tests ocelot-translator)

ocelot_gtest(unit)
target_link_libraries(unit_tests PRIVATE ocelot_emulator)

set(fixtures "${CMAKE_CURRENT_BINARY_DIR}/fixtures")
set(scenarios "${CMAKE_CURRENT_SOURCE_DIR}/command/fixtures/scenarios.cu")
ocelot_cuda_program("${fixtures}/scenarios" SOURCES "${scenarios}" FLAGS -lineinfo)
ocelot_cuda_program("${fixtures}/without_ptx" SOURCES "${scenarios}" FLAGS -gencode arch=compute_80,code=sm_80)
ocelot_cuda_program("${fixtures}/api" SOURCES "${CMAKE_CURRENT_SOURCE_DIR}/command/fixtures/api.cu"
                    FLAGS "-I${CMAKE_CURRENT_SOURCE_DIR}/programs" LINK "-L${CUDA_STUB_DIR}" -lcuda)
add_custom_target(test_fixtures DEPENDS "${fixtures}/api" "${fixtures}/scenarios" "${fixtures}/without_ptx")

ocelot_gtest(command)
target_compile_definitions(command_tests PRIVATE "OCELOT_COMMAND=\"$<TARGET_FILE:ocelot>\""
                           "OCELOT_TEST_DIR=\"${CMAKE_CURRENT_BINARY_DIR}\"" "OCELOT_PTXAS=\"${CUDA_BIN_DIR}/ptxas\""
                           "OCELOT_DRIVER_STUB=\"${CUDA_DRIVER_STUB}\"")
target_link_libraries(command_tests PRIVATE CUDA::headers)
add_subdirectory(command/binaries)
add_dependencies(command_tests test_fixtures test_binaries)

ocelot_cuda_program("${fixtures}/workload" SOURCES "${CMAKE_CURRENT_SOURCE_DIR}/reports/fixtures/workload.cu" FLAGS -lineinfo)
add_custom_target(report_fixtures ALL DEPENDS "${fixtures}/workload")
