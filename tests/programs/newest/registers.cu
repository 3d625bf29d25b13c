// The toolkit's ptxas counts the registers of a kernel whose PTX is newer than it is. Otherwise
// Ocelot would print a message.
// nvcc-newest: -gencode arch=compute_80,code=compute_80
#include "check.h"

__global__ void store_one(int* out) { *out = 1; }

int main() {
  cudaFuncAttributes attributes;
  CU(cudaFuncGetAttributes(&attributes, store_one));
  CHECK(attributes.numRegs > 0);
  return pass();
}
