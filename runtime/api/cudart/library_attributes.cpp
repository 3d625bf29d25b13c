// Some of NVIDIA's libraries suit their PTX only if they see a certain compute capability
// (runtime/intercept/redirector/library_capability.h). The redirector sends the calls of
// cudaDeviceGetAttribute in their own copies of the runtime here.

#include "runtime/api/cudart/thread_state.h"
#include "runtime/api/entry.h"

extern "C" cudaError_t ocelotGetAttributeForLibrary(int* value, cudaDeviceAttr attribute,
                                                    int device) {
  const cudaError_t status = cudaDeviceGetAttribute(value, attribute, device);
  if (status != cudaSuccess) return status;
  const int capability = ocelotRuntimeState()->capability;
  if (attribute == cudaDevAttrComputeCapabilityMajor) *value = capability / 10;
  if (attribute == cudaDevAttrComputeCapabilityMinor) *value = capability % 10;
  return status;
}
