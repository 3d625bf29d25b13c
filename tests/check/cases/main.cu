#include "cases.h"

__global__ void nothing() {}

int main(int argc, char** argv) {
  nothing<<<1, 1>>>();  // A check of no kernel would fail
  for (int index = 1; index < argc; ++index) cases().at(argv[index])();
  cudaDeviceSynchronize();
}
