// Queries that releases after CUDA 13.0 have added. names.inc exports them under NVIDIA's names,
// which a newer toolkit's headers would declare.

#include "runtime/api/entry.h"

using namespace ocelot::api;
using namespace ocelot::runtime;

extern "C" {

cudaError_t laterFuncGetParamCount(const void* function, size_t* count) {
  return withContext([&](Context& context, Platform& platform) {
    const auto loaded = platform.registry.function(function)->load(platform.loading, context);
    out(count) = loaded->kernel->description().parameters.size();
  });
}

cudaError_t laterGraphGetId(cudaGraph_t graph, unsigned* id) {
  return withPlatform(
      [&](Platform& platform) { out(id) = platform.graphs.graphs.find(graph)->id; });
}

cudaError_t laterGraphExecGetId(cudaGraphExec_t graph, unsigned* id) {
  return withPlatform(
      [&](Platform& platform) { out(id) = platform.graphs.executables.find(graph)->id; });
}

cudaError_t laterGraphNodeGetLocalId(cudaGraphNode_t node, unsigned* id) {
  return withPlatform([&](Platform& platform) { out(id) = platform.graphs.nodes.find(node)->id; });
}

cudaError_t laterGraphNodeGetToolsId(cudaGraphNode_t node, unsigned long long* id) {
  return withPlatform([&](Platform& platform) {
    const Node& found = *platform.graphs.nodes.find(node);
    out(id) = uint64_t{found.graph.id} << 32 | found.id;
  });
}

cudaError_t laterGraphNodeGetContainingGraph(cudaGraphNode_t node, cudaGraph_t* graph) {
  return withPlatform(
      [&](Platform& platform) { out(graph) = platform.graphs.nodes.find(node)->graph.handle(); });
}

}  // extern "C"
