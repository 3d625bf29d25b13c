// From version 10.4.5, cuRAND keeps its machine code and its PTX in separate images. It loads the
// PTX only on a GPU for which it has no machine code. So the redirector sends the calls of
// cudaDeviceGetAttribute in cuRAND's own copy of the runtime here, where the GPU is such a one.

#include "runtime/api/entry.h"

extern "C" cudaError_t ocelotGetAttributeForCurand(int* value, cudaDeviceAttr attribute,
                                                   int device) {
  constexpr int kFutureMajorCapability = 99;
  const cudaError_t status = cudaDeviceGetAttribute(value, attribute, device);
  if (status == cudaSuccess && attribute == cudaDevAttrComputeCapabilityMajor)
    *value = kFutureMajorCapability;
  return status;
}
