find_file(CUFFT_LIBRARY libcufft.so.12 HINTS "${CUDA_LIBRARY_DIR}" NO_DEFAULT_PATH)
# Debian has pocketfft's header only as a part of gemmi-dev.
find_path(POCKETFFT_INCLUDE_DIR pocketfft_hdronly.h PATH_SUFFIXES pocketfft gemmi/third_party)
if(NOT CUFFT_LIBRARY OR NOT EXISTS "${CUDA_INCLUDE_DIR}/cufftXt.h" OR NOT POCKETFFT_INCLUDE_DIR)
  message(WARNING "Skipping cuFFT, which needs NVIDIA's cufftXt.h and libcufft.so.12, and pocketfft_hdronly.h")
  return()
endif()

# ocelot_pocketfft(TARGET FOLDER [FLAG...]): one build of libocelot-fft.so, in a folder below the other libraries.
function(ocelot_pocketfft target folder)
  add_library(${target} SHARED pocketfft/transform_axis.cpp)
  target_include_directories(${target} PRIVATE "${PROJECT_BINARY_DIR}/layers/libraries")
  target_include_directories(${target} SYSTEM PRIVATE "${POCKETFFT_INCLUDE_DIR}")
  target_compile_options(${target} PRIVATE ${ARGN})
  ocelot_limit_exports(${target})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ocelot-fft
                        LIBRARY_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}${folder}")
  install(TARGETS ${target} LIBRARY DESTINATION "lib/ocelot${folder}")
endfunction()

# pocketfft fixes the width of its vectors when it is compiled. The dynamic loader prefers the build in
# glibc-hwcaps/ if the CPU has that level.
ocelot_pocketfft(ocelot-fft "")
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  ocelot_pocketfft(ocelot-fft-avx2 /glibc-hwcaps/x86-64-v3 -mavx2)
  add_dependencies(ocelot-fft ocelot-fft-avx2)
  # Few x86 CPUs lack that level.
  target_compile_options(ocelot-fft PRIVATE ${OPTIMISE_LIGHTLY})
endif()

ocelot_drop_in_objects(cufft_objects execution.cpp fourier.cpp planning.cpp plans.cpp several_gpus.cpp transform.cpp)

# CUDA 12.9 has cuFFT 11.4.1, and CUDA 13.0 has 12.0.0.
foreach(version 11.4.1 12.0.0)
  string(REGEX MATCH "^[0-9]+" major ${version})
  string(REPLACE "." "," numbers ${version})
  ocelot_drop_in_library(cufft${major} FILE cufft MAJOR ${major} LIKE "${CUFFT_LIBRARY}" NAMES "cufft.*" VERSIONED
                         REFUSAL CUFFT_NOT_SUPPORTED 16 EXTRA __cufftXtSetJITCallback_12_7
                         LINK cufft_objects ocelot-fft)
  target_sources(cufft${major} PRIVATE version.cpp)
  target_compile_definitions(cufft${major} PRIVATE OCELOT_LIBRARY_VERSION=${numbers})
endforeach()

# For the benchmark, which calls pocketfft directly.
add_library(pocketfft_for_this_cpu INTERFACE)
target_include_directories(pocketfft_for_this_cpu SYSTEM INTERFACE "${POCKETFFT_INCLUDE_DIR}")
target_compile_options(pocketfft_for_this_cpu INTERFACE -march=native)
target_link_libraries(pocketfft_for_this_cpu INTERFACE Threads::Threads)

install(FILES /usr/share/doc/gemmi-dev/copyright DESTINATION share/doc/ocelot/pocketfft OPTIONAL)
