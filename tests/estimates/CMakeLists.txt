ocelot_cuda_program("${fixtures}/subjects" SOURCES "${CMAKE_CURRENT_SOURCE_DIR}/fixtures/subjects.cu" FLAGS -lineinfo)
add_custom_target(estimate_fixtures DEPENDS "${fixtures}/subjects")

target_sources(estimates_tests PRIVATE ../command/command.cpp ../command/profiled.cpp)
target_compile_options(estimates_tests PRIVATE -O0)
target_compile_definitions(estimates_tests PRIVATE "OCELOT_COMMAND=\"$<TARGET_FILE:ocelot>\""
                           "OCELOT_TEST_DIR=\"${PROJECT_BINARY_DIR}/tests\"")
add_dependencies(estimates_tests estimate_fixtures example_tools test_binaries blackwell_program)
