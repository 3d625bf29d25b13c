file(GLOB sources CONFIGURE_DEPENDS load/*.cpp inject/*.cpp collect/*.cpp estimate/*.cpp gpu/*.cpp)
add_library(ocelot_instrument STATIC ${sources})
ocelot_layer_headers(ocelot_instrument)
ocelot_compile_by_folder(ocelot_instrument DEPTH 1)
# In gpu/, `Space` is the PTX IR's. In the other folders it is that of the tools' header.
file(GLOB gpu_sources CONFIGURE_DEPENDS gpu/*.cpp)
set_source_files_properties(${gpu_sources} PROPERTIES UNITY_GROUP instrument_gpu)
target_precompile_headers(ocelot_instrument REUSE_FROM ocelot_base)
target_link_libraries(ocelot_instrument PUBLIC ocelot_emulator PRIVATE CUDA::headers ${CMAKE_DL_LIBS})

# The build folder has the layout of an installation.
file(MAKE_DIRECTORY "${OCELOT_INCLUDE_DIR}")
file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/include/ocelot" "${OCELOT_INCLUDE_DIR}/ocelot" SYMBOLIC)

file(GLOB tool_sources CONFIGURE_DEPENDS tools/*.cu)
ocelot_tools(built_in_tools "${PROJECT_BINARY_DIR}/share/ocelot/tools" ${tool_sources})
ocelot_tools(warp_operations "${PROJECT_BINARY_DIR}/share/ocelot" "${CMAKE_CURRENT_SOURCE_DIR}/gpu/warp_operations.cu")
add_dependencies(ocelot_instrument built_in_tools warp_operations)
