file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/ocelot/dwarf/[^/]*$")
add_library(ocelot_base STATIC ${sources})
ocelot_layer_headers(ocelot_base)
ocelot_compile_by_folder(ocelot_base)
target_precompile_headers(ocelot_base PRIVATE ${COMMON_HEADERS} [["ocelot/kernel/kernel.h"]] [["ocelot/ptx/module.h"]])
target_link_libraries(ocelot_base PUBLIC fmt::fmt nlohmann_json::nlohmann_json
                                  PRIVATE PkgConfig::zstd PkgConfig::lz4 PkgConfig::xxhash ${CMAKE_DL_LIBS})
target_link_libraries(ocelot_base PRIVATE "${LLVM_DEMANGLER}")
set_source_files_properties(support/demangle.cpp PROPERTIES COMPILE_OPTIONS "-isystem;${LLVM_INCLUDE_DIR}")
set_source_files_properties(support/installation.cpp PROPERTIES COMPILE_DEFINITIONS "OCELOT_VERSION=\"${PROJECT_VERSION}\"")

add_subdirectory(dwarf)
