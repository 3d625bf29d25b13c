file(GLOB sources CONFIGURE_DEPENDS *.cpp check/*.cpp)
add_executable(ocelot ${sources})
ocelot_layer_headers(ocelot)
set_target_properties(ocelot PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${OCELOT_COMMAND_DIR}")
target_link_libraries(ocelot PRIVATE ocelot_instrument ocelot_translator_loader Boost::program_options PkgConfig::dw)
add_dependencies(ocelot ocelot-intercept)

add_subdirectory(report)
add_subdirectory(model)
