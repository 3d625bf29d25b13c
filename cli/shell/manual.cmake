# cmake -DOCELOT=COMMAND -DOUTPUT=FILE -P manual.cmake: the manual page, with each command's own help.
cmake_minimum_required(VERSION 3.25)

function(ask variable)
  execute_process(COMMAND "${OCELOT}" ${ARGN} OUTPUT_VARIABLE text OUTPUT_STRIP_TRAILING_WHITESPACE
                  COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\\" "\\e" text "${text}")
  string(REPLACE "-" "\\-" text "${text}")
  string(REPLACE "`" "\\(ga" text "${text}")
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

ask(version --version)
foreach(command run profile check debug inspect report "model fit" "model predict" doctor)
  separate_arguments(words UNIX_COMMAND "${command}")
  ask(help ${words} --help)
  string(APPEND commands ".SS ocelot ${command}\n.nf\n${help}\n.fi\n")
endforeach()
configure_file("${CMAKE_CURRENT_LIST_DIR}/ocelot.1.in" "${OUTPUT}" @ONLY)
file(TOUCH "${OUTPUT}")
