# The programs of binaries_test.cpp: mostly one object file, linked in every way that matters.

set(here "${CMAKE_CURRENT_BINARY_DIR}")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${here}")
set(kernels "${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu")
set(binaries)

add_library(binaries_main STATIC main.cpp)
add_executable(open_libraries open_libraries.cpp)
target_link_libraries(open_libraries PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(open_libraries PROPERTIES BUILD_RPATH "${here}/cuda13")
add_executable(c_host c_host.c)
target_link_libraries(c_host PRIVATE ${CMAKE_DL_LIBS})
set_property(TARGET c_host PROPERTY COMPILE_OPTIONS -Wall)
add_library(own_allocator MODULE own_allocator.cpp)
add_library(list_jumps MODULE list_jumps.cpp)
target_link_libraries(list_jumps PRIVATE ocelot_base)
target_include_directories(list_jumps PRIVATE "${PROJECT_BINARY_DIR}/layers/runtime")

add_executable(host_only host_only.cpp)
target_link_libraries(host_only PRIVATE CUDA::headers "${CUDA_LIBRARY_DIR}/libcudart_static.a" Threads::Threads rt
                                        ${CMAKE_DL_LIBS})

# link(NAME ARGUMENT...) links ${object} with ${nvcc}, into ${folder}.
macro(link name)
  ocelot_cuda_program("${folder}/${name}" OBJECTS ${object} COMPILER "${nvcc}" DEPENDS binaries_main
                      LINK "$<TARGET_FILE:binaries_main>" ${ARGN})
  list(APPEND binaries "${folder}/${name}")
endmacro()

macro(link_with_toolkit major compiler libraries)
  set(folder "${here}/cuda${major}")
  set(nvcc "${compiler}")
  set(object "${folder}/kernels.o")
  file(MAKE_DIRECTORY "${folder}/nvidia")
  file(CREATE_LINK "${libraries}/libcudart.so.${major}" "${folder}/nvidia/libcudart.so.${major}" SYMBOLIC)
  ocelot_cuda_object("${object}" "${kernels}" COMPILER "${nvcc}" FLAGS -Xcompiler -fPIC)
  link(static)
  link(no_pie -Xcompiler -no-pie)
  link(collected -Xlinker --gc-sections,-z,pack-relative-relocs)
  link(profiled -pg)
  link(address_sanitizer -Xcompiler -fsanitize=address)
  link(shared -cudart shared)
  link(rpath -cudart shared -Xlinker "--disable-new-dtags,-rpath,${folder}/nvidia")
  link(libstatic.so -shared -Xlinker -soname,libstatic.so)
  link(libshared.so -shared -cudart shared)
  set(object "${folder}/libstatic.so")
  link(uses_library -cudart none -Xlinker "-rpath,$ORIGIN")
endmacro()

link_with_toolkit(13 "${NVCC}" "${CUDA_LIBRARY_DIR}")
if(NVCC12)
  ocelot_locate_toolkit("${NVCC12}" cuda12_bin_dir cuda12_roots)
  find_path(cuda12_libraries libcudart.so.12 HINTS ${cuda12_roots} PATH_SUFFIXES lib lib64 NO_CACHE REQUIRED)
  link_with_toolkit(12 "${NVCC12}" "${cuda12_libraries}")
endif()

set(folder "${here}")
set(nvcc "${NVCC}")
set(object "${here}/cuda13/kernels.o")

# The linker warns that the runtime's dlopen may not work in such a program.
link(fully_static -Xcompiler -static -Xlinker --no-warnings)

link(libplain.so -shared -Xcompiler -static-libstdc++)

if(EXISTS "${CUDA_LIBRARY_DIR}/libcurand.so")
  link(with_curand -Xlinker "--no-as-needed,-rpath,${CUDA_LIBRARY_DIR}" -lcurand)
endif()

set(object "${here}/prints_capability.o")
ocelot_cuda_object("${object}" "${CMAKE_CURRENT_SOURCE_DIR}/prints_capability.cu"
                   FLAGS -Xcompiler -fPIC -gencode arch=compute_75,code=compute_75 -gencode arch=compute_120,code=compute_120)
link(libprints_capability.so -shared)

# A plug-in with a copy of NCCL that it does not export.
add_library(nccl_check OBJECT nccl_check.cpp)
add_library(nccl_double OBJECT nccl_double.cpp)
target_link_libraries(nccl_check PRIVATE CUDA::headers)
set(object "$<TARGET_OBJECTS:nccl_check>" "$<TARGET_OBJECTS:nccl_double>")
link(libholds_nccl.so -shared DEPENDS nccl_check nccl_double)

if(EXISTS "${CUDA_LIBRARY_DIR}/libnvrtc.so")
  add_library(nvrtc_check OBJECT nvrtc.cpp)
  target_link_libraries(nvrtc_check PRIVATE CUDA::headers)
  set(object "$<TARGET_OBJECTS:nvrtc_check>")
  set(with_nvrtc -cudart none -lnvrtc -lcuda -Xlinker "-rpath,${CUDA_LIBRARY_DIR}" DEPENDS nvrtc_check)
  link(nvrtc ${with_nvrtc})
  link(libuses_nvrtc.so -shared ${with_nvrtc})
endif()

# Clang's CUDA headers include one of cuRAND's.
if(CLANG AND EXISTS "${CUDA_INCLUDE_DIR}/curand_mtgp32_kernel.h")
  set(object "${here}/clang.o")
  ocelot_cuda_object("${object}" "${kernels}" COMPILER "${CLANG}"
                     FLAGS -O2 --cuda-gpu-arch=sm_75 --no-offload-new-driver --cuda-include-ptx=all -Wno-unknown-cuda-version
                           "--cuda-path=${CUDA_INCLUDE_DIR}/.." "--ptxas-path=${CUDA_BIN_DIR}/ptxas" "-B${CUDA_BIN_DIR}")
  link(clang)
endif()

# The program of startup_test.cpp.
ocelot_cuda_program("${here}/startup" SOURCES "${CMAKE_CURRENT_SOURCE_DIR}/startup.cu" FLAGS -Xcompiler -fopenmp)
list(APPEND binaries "${here}/startup")

# Commands that build for the GPU at hand, and so without PTX, one on each line.
set(native_builds "${NVCC} -arch=native\n")
if(NVCC12)
  string(APPEND native_builds "${NVCC12} -rdc=true -gencode arch=compute_75,code=sm_80\n")
endif()
if("${here}/clang" IN_LIST binaries)
  string(APPEND native_builds "${CLANG} -O2 --offload-arch=native -Wno-unknown-cuda-version"
         " --cuda-path=${CUDA_INCLUDE_DIR}/.. --ptxas-path=${CUDA_BIN_DIR}/ptxas -B${CUDA_BIN_DIR}\n")
endif()
file(CONFIGURE OUTPUT "${here}/native_builds" CONTENT "${native_builds}")
file(CONFIGURE OUTPUT "${here}/tools" CONTENT "${NVCC}\n${CMAKE_COMMAND}\n${CUDA_LIBRARY_DIR}\n")

if(EXISTS "${CUDA_INCLUDE_DIR}/cublas_v2.h" AND EXISTS "${CUDA_LIBRARY_DIR}/libcublas.so")
  include(cublas_users.cmake)
endif()

add_custom_target(test_binaries DEPENDS ${binaries})
add_dependencies(test_binaries open_libraries c_host own_allocator list_jumps host_only)
