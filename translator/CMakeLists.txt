# Users of this layer link only the loader, which opens the translator and LLVM at run time.
add_library(ocelot_translator_loader STATIC loader.cpp)
ocelot_layer_headers(ocelot_translator_loader)
target_link_libraries(ocelot_translator_loader PUBLIC ocelot_emulator PRIVATE ${CMAKE_DL_LIBS})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/loader.cpp$")
add_library(ocelot-translator MODULE ${sources})
ocelot_compile_by_folder(ocelot-translator)
target_precompile_headers(ocelot-translator PRIVATE ${COMMON_HEADERS})
# The time of a compilation goes to LLVM.
target_compile_options(ocelot-translator PRIVATE ${OPTIMISE_LIGHTLY})
target_link_libraries(ocelot-translator PRIVATE ocelot_translator_loader LLVM::LLVM Zydis::Zydis)
target_link_options(ocelot-translator PRIVATE LINKER:--no-undefined LINKER:--exclude-libs,ALL LINKER:--build-id)
ocelot_limit_exports(ocelot-translator)
# GCC warns falsely of uninitialised values once it has inlined LLVM's containers.
target_compile_options(ocelot-translator PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
# The macros of <elf.h> have the names of LLVM's enumerators.
set_source_files_properties(jit/build_id.cpp jit/llvm_lifetime.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
