# What nvcc needs to build programs for aarch64 with an x86 toolkit.

set(NVCC_TARGET_FLAGS -ccbin "${CMAKE_CXX_COMPILER}" -target-dir x86_64-linux)

# Programs of CUDA 12 link with NVIDIA's own aarch64 runtime.
set(NVIDIA_AARCH64_DIR "${OCELOT_AARCH64_DIR}/nvidia")
if(NVCC12 AND NOT EXISTS "${NVIDIA_AARCH64_DIR}/libcudart_static.a")
  message(WARNING "${NVIDIA_AARCH64_DIR} has no static runtime, so the tests of CUDA 12 programs will be skipped.")
  set(NVCC12 FALSE)
endif()

# There is none of CUDA 13, so those programs link with ours, as all do with our driver.
set(CUDA_STUB_DIR "${PROJECT_BINARY_DIR}/link_names")
file(MAKE_DIRECTORY "${CUDA_STUB_DIR}/12" "${CUDA_STUB_DIR}/13")
file(CREATE_LINK "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libcuda.so.1" "${CUDA_STUB_DIR}/libcuda.so" SYMBOLIC)
file(CREATE_LINK "${NVIDIA_AARCH64_DIR}/libcudart.so.12" "${CUDA_STUB_DIR}/12/libcudart.so" SYMBOLIC)
file(CREATE_LINK "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libcudart.so.13" "${CUDA_STUB_DIR}/13/libcudart.so" SYMBOLIC)

# ocelot_aarch64_link_flags(RESULT COMPILER)
function(ocelot_aarch64_link_flags result compiler)
  set(flags -cudadevrt none "-Xcompiler=--sysroot=${CMAKE_SYSROOT}" "-Xlinker=-rpath-link,${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
  if(compiler STREQUAL NVCC12)
    set(${result} ${flags} "-L${NVIDIA_AARCH64_DIR}" "-L${CUDA_STUB_DIR}/12" PARENT_SCOPE)
  else()
    set(${result} ${flags} -cudart shared "-L${CUDA_STUB_DIR}/13" PARENT_SCOPE)
  endif()
endfunction()
