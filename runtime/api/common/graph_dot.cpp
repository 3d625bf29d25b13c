// Printing a graph in Graphviz's DOT language.

#include <fmt/format.h>

#include <fstream>

#include "runtime/api/entry.h"

using namespace ocelot::api;

namespace {

std::string labelOf(const Command& command) {
  if (const auto* launch = std::get_if<KernelLaunch>(&command)) return launch->function->name();
  if (const auto* work = std::get_if<LibraryWork>(&command)) return work->call->name;
  constexpr auto kNamesByType =
      std::to_array({"kernel", "memcpy", "memset", "host", "graph", "empty", "event wait",
                     "event record", "semaphore signal", "semaphore wait", "allocate", "free",
                     "memory operations", "conditional"});
  return kNamesByType.at(nodeTypeOf(command));
}

void printCluster(std::string& text, const Graph& graph) {
  text += fmt::format("subgraph \"cluster_{}\" {{\n", fmt::ptr(graph.handle()));
  for (const auto& node : graph.nodes()) {
    text += fmt::format("\"{}\" [label=\"{}\" id=\"graph_{}_node_{}\"];\n",
                        fmt::ptr(node->handle()), labelOf(node->command), graph.id, node->id);
    for (const Node::Edge& edge : node->dependencies)
      text += fmt::format("\"{}\" -> \"{}\";\n", fmt::ptr(edge.from->handle()),
                          fmt::ptr(node->handle()));
    for (const auto& body : node->bodies) printCluster(text, *body);
  }
  text += "}\n";
}

}  // namespace

// The flags ask for more detail in the labels, which give only each node's kind or kernel.
cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char* path, unsigned /*flags*/) {
  return withPlatform([&](Platform& platform) {
    const Graph& found = *platform.graphs.graphs.find(graph);
    std::string text;
    printCluster(text, found);
    std::ofstream file(&in(path));
    if (!(file << "digraph {\n" << text << "}\n" << std::flush))
      throw std::system_error(errno, std::generic_category(), fmt::format("cannot write {}", path));
  });
}
