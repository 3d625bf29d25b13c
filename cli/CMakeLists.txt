add_library(ocelot_cli_headers INTERFACE)
ocelot_layer_headers(ocelot_cli_headers)

file(GLOB sources CONFIGURE_DEPENDS *.cpp doctor/*.cpp)
add_executable(ocelot ${sources})
ocelot_compile_by_folder(ocelot DEPTH 1)
target_compile_options(ocelot PRIVATE ${OPTIMISE_LIGHTLY})
set_target_properties(ocelot PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${OCELOT_COMMAND_DIR}")
target_link_libraries(ocelot PRIVATE ocelot_cli_headers ocelot_reports ocelot_scanner ocelot_instrument
                                     ocelot_translator_loader Boost::program_options)
add_dependencies(ocelot ocelot-intercept)

if(NOT CMAKE_CROSSCOMPILING)
  set(manual "${PROJECT_BINARY_DIR}/share/man/man1/ocelot.1")
  add_custom_command(
    OUTPUT "${manual}"
    COMMAND "${CMAKE_COMMAND}" "-DOCELOT=$<TARGET_FILE:ocelot>" "-DOUTPUT=${manual}" -P
            "${CMAKE_CURRENT_SOURCE_DIR}/shell/manual.cmake"
    DEPENDS ocelot shell/manual.cmake shell/ocelot.1.in
    VERBATIM)
  add_custom_target(manual ALL DEPENDS "${manual}")
endif()
