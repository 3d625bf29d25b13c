file(GLOB sources CONFIGURE_DEPENDS *.cpp check/*.cpp)
add_library(ocelot_emulator STATIC ${sources})
ocelot_layer_headers(ocelot_emulator)
ocelot_compile_by_folder(ocelot_emulator)
target_link_libraries(ocelot_emulator PUBLIC ocelot_base)
set_source_files_properties(check/access.cpp PROPERTIES COMPILE_OPTIONS "${VECTORISE}")

# A register is read as whatever type an instruction asks for, and loops over lanes should vectorise.
set(emulator_options -fno-strict-aliasing -fno-math-errno -fno-trapping-math)
target_compile_options(ocelot_emulator PRIVATE ${emulator_options})

# add_emulator_part(TARGET FOLDER OPTIMISATION): a folder of the emulator, with an optimisation level of its own.
function(add_emulator_part target folder optimisation)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(${target} OBJECT ${sources})
  ocelot_layer_headers(${target})
  target_link_libraries(${target} PRIVATE ocelot_base)
  target_compile_options(${target} PRIVATE ${emulator_options} ${optimisation})
  target_sources(ocelot_emulator PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

add_emulator_part(emulator_debugger debug "${OPTIMISE_LIGHTLY}")
ocelot_compile_by_folder(emulator_debugger DEPTH 2)

# Each source is compiled alone, since GCC limits how much a large unit may grow by inlining.
add_emulator_part(emulator_instructions instructions "${VECTORISE}")
target_precompile_headers(emulator_instructions PRIVATE <cmath> <fmt/core.h> [["emulator/instructions/handlers.h"]]
                          [["emulator/instructions/lanewise.h"]] [["emulator/observer.h"]])

# Each function there that passes a wide vector is inlined into one that is compiled for such vectors.
set_property(SOURCE instructions/textures/texels.cpp instructions/access_cost.cpp APPEND PROPERTY COMPILE_OPTIONS -Wno-psabi)

# The matrix micro-kernels are compiled once for each level of CPU, and their products are exact, so they may fuse.
# Sanitizing them would take minutes for each file, and the sanitizers' tests have no matrix instructions.
set(micro_kernel instructions/matrix/micro_kernel)
set_source_files_properties(${micro_kernel}_baseline.cpp ${micro_kernel}_avx2.cpp ${micro_kernel}_avx512.cpp PROPERTIES
                            COMPILE_OPTIONS "-ffp-contract=fast;-fno-sanitize=address,undefined" SKIP_PRECOMPILE_HEADERS ON)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # Few x86 CPUs lack AVX2.
  set_property(SOURCE ${micro_kernel}_baseline.cpp APPEND PROPERTY COMPILE_OPTIONS ${OPTIMISE_LIGHTLY})
  set_property(SOURCE ${micro_kernel}_avx2.cpp APPEND PROPERTY COMPILE_OPTIONS -mavx2 -mfma -mf16c)
  set_property(SOURCE ${micro_kernel}_avx512.cpp APPEND PROPERTY COMPILE_OPTIONS -mavx512bw -mavx512vl -mfma -mf16c)
endif()
