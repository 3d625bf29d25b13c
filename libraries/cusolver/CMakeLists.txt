find_file(CUSOLVER_LIBRARY libcusolver.so.12 HINTS "${CUDA_LIBRARY_DIR}" NO_DEFAULT_PATH)
if(NOT CUSOLVER_LIBRARY OR NOT EXISTS "${CUDA_INCLUDE_DIR}/cusolverDn.h" OR NOT EXISTS "${CUDA_INCLUDE_DIR}/cublas_v2.h"
   OR NOT TARGET ocelot_blas)
  message(WARNING "Skipping cuSOLVER, which needs NVIDIA's cusolverDn.h, cublas_v2.h and libcusolver.so.12, and OpenBLAS")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/version.cpp$")
ocelot_drop_in_objects(cusolver_objects ${sources})
target_link_libraries(cusolver_objects PRIVATE ocelot_blas)

# Names that other releases have, but not that of CUDA 13.0.
set(extra LoggerSetCallback LoggerSetFile LoggerOpenFile LoggerSetLevel LoggerSetMask LoggerForceDisable Potrs Getrs)
foreach(setting EmulationSpecialValuesSupport FixedPointEmulationMantissaBitOffset FixedPointEmulationMantissaControl
                FixedPointEmulationMaxMantissaBitCount)
  list(APPEND extra Get${setting} Set${setting})
endforeach()
set(with_workspace Potrf Geqrf Getrf Syevd Syevdx Gesvd Xpolar Chetrf Zhetrf Xhetrf Xhetrs Xstedc Xsygvd Xsygvdx
                   XsygvStridedBatched Xsytrf)
foreach(type S D C Z)
  set(functions gehrd geqrf_ApI gercond larft polar)
  if(type MATCHES "S|D")
    list(APPEND functions orgqr_ApI sygst2 symv)
  else()
    list(APPEND functions ungqr_ApI hegst2 hemv)
  endif()
  list(TRANSFORM functions PREPEND ${type})
  list(APPEND with_workspace ${functions})
  list(APPEND extra ${type}lascl)
endforeach()
list(TRANSFORM with_workspace APPEND _bufferSize OUTPUT_VARIABLE queries)
list(APPEND extra ${with_workspace} ${queries})
list(TRANSFORM extra PREPEND cusolverDn)

# CUDA 12.9 has cuSOLVER 11.7.5, and CUDA 13.0 has 12.0.4.
foreach(version 11.7.5 12.0.4)
  string(REGEX MATCH "^[0-9]+" major ${version})
  string(REPLACE "." "," numbers ${version})
  math(EXPR toolkit "${major} + 1")
  ocelot_drop_in_library(cusolver${major} FILE cusolver MAJOR ${major} LIKE "${CUSOLVER_LIBRARY}" NAMES ".*" VERSIONED
                         REFUSAL CUSOLVER_STATUS_NOT_SUPPORTED 9 EXTRA ${extra}
                         NEEDS $<TARGET_NAME_IF_EXISTS:cublas${toolkit}> LINK cusolver_objects ocelot_blas)
  target_sources(cusolver${major} PRIVATE version.cpp)
  target_compile_definitions(cusolver${major} PRIVATE OCELOT_LIBRARY_VERSION=${numbers})
endforeach()
