# Compiler settings and output folders for every target.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

set(OCELOT_COMMAND_DIR "${PROJECT_BINARY_DIR}/bin")
set(OCELOT_INCLUDE_DIR "${PROJECT_BINARY_DIR}/include")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/ocelot")
# The loader reads past the end of a plain `$ORIGIN`, which valgrind would report in the user's program.
set(OCELOT_LIBRARY_RPATH "$ORIGIN/../ocelot")

# Both engines must round alike, so the compiler may not fuse a multiply with an add.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion
                    -Wold-style-cast)
# Clang objects to libstdc++ 12's own use of get_temporary_buffer, in every stable sort.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
# GCC otherwise spends up to a tenth of its time collecting garbage.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=1000000>)
if(OCELOT_WERROR)
  add_compile_options(-Werror)
endif()
add_link_options(LINKER:--as-needed)

# ocelot_sanitize(): instruments the targets that follow, in this folder and below it.
macro(ocelot_sanitize)
  list(TRANSFORM OCELOT_SANITIZERS PREPEND -fsanitize= OUTPUT_VARIABLE SANITIZER_FLAGS)
  add_compile_options(${SANITIZER_FLAGS} -fno-sanitize-recover=all -g1 -Og)
  add_link_options(${SANITIZER_FLAGS})
endmacro()

# Kernels race on purpose, so the thread sanitizer is kept to the runtime.
# VECTORISE is for code whose loops must become vector code. With sanitizers it takes minutes for each file.
set(VECTORISE "$<$<CONFIG:Release>:-O3>")
# OPTIMISE_LIGHTLY is for code in which no program spends its time. It compiles in three quarters of the time.
set(OPTIMISE_LIGHTLY "$<$<CONFIG:Release>:-O1>")
if(OCELOT_SANITIZERS AND NOT OCELOT_SANITIZERS STREQUAL thread)
  ocelot_sanitize()
  set(VECTORISE "")
  set(OPTIMISE_LIGHTLY "")
endif()

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # Paths relative to the checkout let another clone reuse some results. In its depend mode, ccache
  # does not run the preprocessor a second time. Precompiled headers need the sloppiness.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_DEPEND=1 CCACHE_SLOPPINESS=pch_defines,time_macros
                                  "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}" "${CCACHE}")
endif()
