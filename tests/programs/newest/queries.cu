// The runtime's queries of CUDA 13.1 to 13.5. The program also refers to a function that Ocelot
// lacks, and must load although all its symbols are bound at once.
// nvcc-newest: -cudart none -Xlinker -z,now -l:libcudart.so.13
// nvcc-newest:
#include <string>

#include "check.h"

__global__ void takesThree(int, float, char*) {}

int main() {
  const auto* volatile lacking = reinterpret_cast<const void*>(&cudaStreamBeginRecaptureToGraph);
  CHECK(lacking != nullptr);
  size_t count = 0;
  CU(cudaFuncGetParamCount(reinterpret_cast<const void*>(takesThree), &count));
  CHECK_EQ(count, 3);

  cudaGraph_t graphs[2], containing;
  cudaGraphNode_t nodes[3];
  unsigned graphIds[3], nodeIds[3];
  unsigned long long toolsIds[3];
  for (int i = 0; i < 2; ++i) {
    CU(cudaGraphCreate(&graphs[i], 0));
    CU(cudaGraphGetId(graphs[i], &graphIds[i]));
  }
  for (int i = 0; i < 3; ++i) {
    CU(cudaGraphAddEmptyNode(&nodes[i], graphs[i / 2], nullptr, 0));
    CU(cudaGraphNodeGetLocalId(nodes[i], &nodeIds[i]));
    CU(cudaGraphNodeGetToolsId(nodes[i], &toolsIds[i]));
    CU(cudaGraphNodeGetContainingGraph(nodes[i], &containing));
    CHECK(containing == graphs[i / 2]);
  }
  cudaGraphExec_t executable;
  CU(cudaGraphInstantiate(&executable, graphs[0]));
  CU(cudaGraphExecGetId(executable, &graphIds[2]));
  CHECK(nodeIds[0] != nodeIds[1]);
  for (int i = 0; i < 3; ++i)
    CHECK(graphIds[i] != graphIds[(i + 1) % 3] && toolsIds[i] != toolsIds[(i + 1) % 3]);

  // CUDA 13.1 gives the second function a further parameter.
  for (const char* name : {"cuMemAlloc", "cuMulticastBindMem"}) {
    void* function = nullptr;
    CU(cudaGetDriverEntryPointByVersion(name, &function, CUDART_VERSION, cudaEnableDefault));
    CHECK_EQ(function != nullptr, std::string(name) == "cuMemAlloc");
  }
  return pass();
}
