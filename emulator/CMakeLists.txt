file(GLOB sources CONFIGURE_DEPENDS *.cpp check/*.cpp debug/*.cpp debug/*/*.cpp)
file(GLOB_RECURSE instruction_sources CONFIGURE_DEPENDS instructions/*.cpp)
add_library(ocelot_emulator STATIC ${sources} ${instruction_sources})
ocelot_layer_headers(ocelot_emulator)
ocelot_compile_by_folder(ocelot_emulator)
target_link_libraries(ocelot_emulator PUBLIC ocelot_base)

# A register is read as whatever type an instruction asks for, and loops over lanes should vectorise.
target_compile_options(ocelot_emulator PRIVATE -fno-strict-aliasing -fno-math-errno -fno-trapping-math)
set_source_files_properties(${instruction_sources} check/access.cpp PROPERTIES COMPILE_OPTIONS "${VECTORISE}")

# Each function there that passes a wide vector is inlined into one that is compiled for AVX2.
set_property(SOURCE instructions/textures/texels.cpp instructions/tool.cpp APPEND PROPERTY COMPILE_OPTIONS -Wno-psabi)

# The matrix micro-kernels are compiled once for each level of CPU, and their products are exact, so they may fuse.
# Sanitizing them would take minutes for each file, and the sanitizers' tests have no matrix instructions.
set(micro_kernel instructions/matrix/micro_kernel)
set_property(SOURCE ${micro_kernel}_baseline.cpp ${micro_kernel}_avx2.cpp ${micro_kernel}_avx512.cpp APPEND
             PROPERTY COMPILE_OPTIONS -ffp-contract=fast -fno-sanitize=address,undefined)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set_property(SOURCE ${micro_kernel}_avx2.cpp APPEND PROPERTY COMPILE_OPTIONS -mavx2 -mfma -mf16c)
  set_property(SOURCE ${micro_kernel}_avx512.cpp APPEND PROPERTY COMPILE_OPTIONS -mavx512bw -mavx512vl -mfma -mf16c)
endif()
