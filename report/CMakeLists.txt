# Turns the files that Ocelot writes into reports and models.
#
#   read/     parses profiles and check results, and aggregates a run into RunTotals
#   analyze/  derives advice, caveats and comparisons from the totals
#   write/    the summary, CSV, the trace, the HTML page and its live server
#   check/    collects and suppresses the findings of `ocelot check`
#   model/    fits performance models, and predicts with them

# Reading is the only part whose time grows with a profile's size, so only it is fully optimised.
file(GLOB sources CONFIGURE_DEPENDS read/*.cpp)
add_library(ocelot_profile_reader STATIC ${sources})
ocelot_layer_headers(ocelot_profile_reader)
ocelot_compile_by_folder(ocelot_profile_reader)
target_precompile_headers(ocelot_profile_reader REUSE_FROM ocelot_base)
target_link_libraries(ocelot_profile_reader PUBLIC ocelot_base PRIVATE simdjson::simdjson)

set(page "${CMAKE_CURRENT_BINARY_DIR}/report_page.inc")
set(assemble "${CMAKE_CURRENT_SOURCE_DIR}/write/page/assemble.cmake")
file(GLOB page_parts CONFIGURE_DEPENDS write/page/*.html write/page/*.css write/page/*.js)
add_custom_command(
  OUTPUT "${page}"
  COMMAND "${CMAKE_COMMAND}" "-DCHART_JS=${CHART_JS}" "-DOUTPUT=${page}" -P "${assemble}"
  DEPENDS ${page_parts} "${CHART_JS}" "${assemble}"
  VERBATIM)
add_custom_target(report_page DEPENDS "${page}")

add_library(ocelot-server MODULE write/server/server.cpp)
target_compile_options(ocelot-server PRIVATE ${OPTIMISE_LIGHTLY})
target_link_libraries(ocelot-server PRIVATE PkgConfig::httplib Threads::Threads)
ocelot_limit_exports(ocelot-server)

file(GLOB sources CONFIGURE_DEPENDS analyze/*.cpp check/*.cpp model/*.cpp write/*.cpp)
add_library(ocelot_reports STATIC ${sources})
ocelot_compile_by_folder(ocelot_reports DEPTH 1)
target_compile_options(ocelot_reports PRIVATE ${OPTIMISE_LIGHTLY})
# The matrices are small, and Eigen's vector code and assertions are slow to compile.
target_compile_definitions(ocelot_reports PRIVATE EIGEN_DONT_VECTORIZE EIGEN_NO_DEBUG)
target_include_directories(ocelot_reports PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(ocelot_reports PUBLIC ocelot_profile_reader PRIVATE Eigen3::Eigen ${CMAKE_DL_LIBS})
add_dependencies(ocelot_reports report_page ocelot-server)
