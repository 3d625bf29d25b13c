# In seconds. Under qemu, the slowest test takes over three minutes.
set(TEST_TIMEOUT 300)
if(CMAKE_CROSSCOMPILING)
  set(TEST_TIMEOUT 900)
endif()

# ocelot_output_test(NAME PATTERN [STATUS number] ARGUMENTS argument...)
#
# Runs `ocelot` with the arguments. The test passes if the output matches PATTERN and the exit
# status is STATUS, which defaults to 0.
function(ocelot_output_test name pattern)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "STATUS" "ARGUMENTS")
  if(NOT arg_STATUS)
    set(arg_STATUS 0)
  endif()
  add_test(NAME "${name}" COMMAND "${PROJECT_SOURCE_DIR}/tests/expect_status" ${arg_STATUS}
                                  ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:ocelot> ${arg_ARGUMENTS})
  set_tests_properties("${name}" PROPERTIES PASS_REGULAR_EXPRESSION "${pattern}"
                                            FAIL_REGULAR_EXPRESSION "Expected exit status" TIMEOUT ${TEST_TIMEOUT})
endfunction()
