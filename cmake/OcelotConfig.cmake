# find_package(Ocelot) gives:
#
#   Ocelot::ocelot     the command, for add_test
#   Ocelot::headers    <ocelot/control.h> and <ocelot/tool.h>
#   Ocelot_LAUNCHER    `ocelot run --`, for CMAKE_TEST_LAUNCHER or the front of any command

include("${CMAKE_CURRENT_LIST_DIR}/OcelotTargets.cmake")
get_target_property(Ocelot_LAUNCHER Ocelot::ocelot LOCATION)
list(APPEND Ocelot_LAUNCHER run --)
