# The DWARF reader. debug_info/dwarf_library.h opens it, and with it LLVM, at run time.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(ocelot-dwarf MODULE ${sources})
ocelot_compile_by_folder(ocelot-dwarf)
target_compile_options(ocelot-dwarf PRIVATE ${OPTIMISE_LIGHTLY})
target_link_libraries(ocelot-dwarf PRIVATE ocelot_base LLVM::LLVM)
target_link_options(ocelot-dwarf PRIVATE LINKER:--no-undefined LINKER:--exclude-libs,ALL)
ocelot_limit_exports(ocelot-dwarf)
