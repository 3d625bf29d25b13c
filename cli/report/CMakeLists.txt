set(page "${CMAKE_CURRENT_BINARY_DIR}/report_page.inc")
file(GLOB page_parts CONFIGURE_DEPENDS page/*.html page/*.css page/*.js)
add_custom_command(
  OUTPUT "${page}"
  COMMAND "${CMAKE_COMMAND}" "-DCHART_JS=${CHART_JS}" "-DOUTPUT=${page}" -P "${CMAKE_CURRENT_SOURCE_DIR}/page/assemble.cmake"
  DEPENDS ${page_parts} "${CHART_JS}" page/assemble.cmake
  VERBATIM)
add_custom_target(report_page DEPENDS "${page}")

add_library(ocelot-server MODULE live/server.cpp)
target_link_libraries(ocelot-server PRIVATE PkgConfig::httplib Threads::Threads)

file(GLOB sources CONFIGURE_DEPENDS *.cpp page/*.cpp)
target_sources(ocelot PRIVATE ${sources} live/live.cpp)
target_include_directories(ocelot PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(ocelot PRIVATE simdjson::simdjson ${CMAKE_DL_LIBS})
add_dependencies(ocelot report_page ocelot-server)
