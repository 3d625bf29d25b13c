# libcublas and libcublasLt, in major versions 12 and 13. From the bottom, the folders are:
#   compute/  arithmetic on views of matrices, which knows nothing of the API
#   common/   what both libraries do with a call: check it, describe its operands and queue it
#   api/      cuBLAS and cuBLASXt
#   legacy/   the interface of cublas.h, which cannot be compiled together with theirs
#   lt/       cuBLASLt
find_file(NVIDIA_CUBLAS libcublas.so.13 HINTS "${CUDA_LIBRARY_DIR}" NO_DEFAULT_PATH)
find_file(NVIDIA_CUBLASLT libcublasLt.so.13 HINTS "${CUDA_LIBRARY_DIR}" NO_DEFAULT_PATH)
if(NOT NVIDIA_CUBLAS OR NOT NVIDIA_CUBLASLT OR NOT EXISTS "${CUDA_INCLUDE_DIR}/cublasLt.h" OR NOT TARGET ocelot_blas)
  message(WARNING "Ocelot's cuBLAS is left out: building it takes NVIDIA's headers and library, and OpenBLAS.")
  return()
endif()

foreach(part compute common api legacy lt)
  file(GLOB sources CONFIGURE_DEPENDS ${part}/*.cpp)
  ocelot_drop_in_objects(cublas_${part} ${sources})
  target_link_libraries(cublas_${part} PRIVATE ocelot_blas Boost::headers)
  target_compile_options(cublas_${part} PRIVATE ${OPTIMISE_LIGHTLY} -fno-semantic-interposition)
endforeach()
# These let the compiler vectorise the conversions.
target_compile_options(cublas_compute PRIVATE ${VECTORISE} -fno-trapping-math -Wno-psabi)

foreach(major 12 13)
  ocelot_drop_in_objects(cublas_version${major} version.cpp)
  target_compile_definitions(cublas_version${major} PRIVATE OCELOT_CUBLAS_MAJOR=${major})
  set(shared MAJOR ${major} NAMES "cublas.*" VERSIONED REFUSAL CUBLAS_STATUS_NOT_SUPPORTED 15
             LINK cublas_version${major} cublas_common cublas_compute ocelot_blas cuda_driver)
  ocelot_drop_in_library(cublas${major} FILE cublas LIKE "${NVIDIA_CUBLAS}" NEEDS cublasLt${major}
                         ${shared} cublas_api cublas_legacy)
  ocelot_drop_in_library(cublasLt${major} FILE cublasLt LIKE "${NVIDIA_CUBLASLT}"
                         EXTRA cublasLtDisableCpuInstructionsSetMask cublasLtGroupedMatrixLayoutCreate
                               cublasLtGroupedMatrixLayoutInit_internal cublasLtMatmulAlgoCheckForStream
                               cublasLtMatmulAlgoGetHeuristicForStream
                         ${shared} cublas_lt)
endforeach()
