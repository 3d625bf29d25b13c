#pragma once

// CUDA graphs as the program builds them. As in CUDA, a graph must not be used by two threads at
// once. Failures throw a CudaError.

#include <list>

#include "runtime/core/commands/command.h"
#include "runtime/core/graphs/graph_memory.h"
#include "runtime/core/graphs/user_object.h"

namespace ocelot::runtime {

class Graph;
class ExecutableGraph;
struct GraphTables;

/// The data of one edge. The API takes an array with an entry for each edge, or null for defaults.
inline cudaGraphEdgeData edgeDataAt(const cudaGraphEdgeData* edgeData, size_t index) {
  return edgeData != nullptr ? edgeData[index] : cudaGraphEdgeData{};
}

struct Node {
  using Handles = ScopedHandle<cudaGraphNode_t, Node>;
  using List = std::list<std::unique_ptr<Node>>;

  /// Edge data may allow a node to start early. Ocelot only stores it: waiting for the whole
  /// dependency is always correct.
  struct Edge {
    Node* from = nullptr;
    cudaGraphEdgeData data{};
  };

  Node(Graph& owner, Command work);

  cudaGraphNode_t handle() const { return scopedHandle.handle(); }

  Graph& graph;
  const unsigned id;  ///< Unique in the graph
  Handles scopedHandle;
  Command command;
  std::vector<std::unique_ptr<Graph>> bodies;
  std::vector<cudaGraph_t> bodyHandles;  ///< The array that `phGraph_out` points to
  std::vector<Edge> dependencies;
  std::vector<std::pair<Node*, cudaGraphEdgeData>>
      dependents;  ///< The same edges, from their source
  /// The attributes of a kernel node that are only hints. They are stored, and have no effect.
  std::map<cudaLaunchAttributeID, cudaLaunchAttributeValue> hints;
  List::iterator position;  ///< In the graph's list
};

class Graph {
 public:
  using Handles = ScopedHandle<cudaGraph_t, Graph>;

  explicit Graph(GraphTables& owner);

  cudaGraph_t handle() const { return scopedHandle_.handle(); }
  /// The nodes, in the order in which they were added.
  const Node::List& nodes() const { return nodes_; }
  /// Throws if the node belongs to another graph.
  Node& node(cudaGraphNode_t handle) const;

  /// `edgeData` is null or has one entry for each dependency.
  Node& add(Command command, std::span<const cudaGraphNode_t> dependencies,
            const cudaGraphEdgeData* edgeData = nullptr);
  /// Adds a node that allocates from one of the devices' pools for graphs.
  Node& addAllocation(StreamOrderedAllocator& allocator, const std::shared_ptr<MemoryPool>& pool,
                      uint64_t size, std::span<const cudaGraphNode_t> dependencies,
                      const cudaGraphEdgeData* edgeData);
  /// Makes `body` the graph of a child graph node.
  void adopt(Node& node, std::unique_ptr<Graph> body);
  void remove(Node& node);
  void connect(cudaGraphNode_t from, cudaGraphNode_t to, cudaGraphEdgeData data) const;
  void disconnect(cudaGraphNode_t from, cudaGraphNode_t to) const;

  /// Whether there is a node of one of these types, at any depth.
  bool contains(std::initializer_list<cudaGraphNodeType> types) const;
  bool ownsMemory() const {
    return contains({cudaGraphNodeTypeMemAlloc, cudaGraphNodeTypeMemFree});
  }
  std::unique_ptr<Graph> clone() const;
  /// The node of this graph that was cloned from `original`.
  Node& cloneOf(cudaGraphNode_t original) const;

  GraphTables& tables;
  const unsigned id;  ///< Unique among graphs and executable graphs
  unsigned nextNodeId = 0;
  std::vector<std::shared_ptr<Condition>> conditions;
  /// How many references the graph has to each user object.
  std::map<std::shared_ptr<UserObject>, uint64_t> userObjects;
  /// The latest instantiation. A graph with memory or conditional nodes may have only one at a
  /// time.
  std::weak_ptr<const ExecutableGraph> instance;

 private:
  /// Throws if a node is listed twice.
  std::vector<Node*> nodesAt(std::span<const cudaGraphNode_t> handles) const;

  Handles scopedHandle_;
  Node::List nodes_;
  GraphMemory memory_;
  /// Set once there is a node that allocates or frees. No node or edge can then be removed.
  bool isTopologyFixed_ = false;
  std::unordered_map<cudaGraphNode_t, cudaGraphNode_t> clonesByOriginal_;
};

/// The handle tables of graphs, nodes, conditions, user objects and executable graphs.
struct GraphTables {
  /// Keeps a graph alive until the program destroys it or moves it into a child graph node.
  cudaGraph_t giveToProgram(std::unique_ptr<Graph> graph);
  std::unique_ptr<Graph> takeFromProgram(cudaGraph_t handle);

  std::atomic<unsigned> lastGraphId = 0;
  Graph::Handles::Table graphs;
  Node::Handles::Table nodes;
  Condition::Handles::Table conditions;
  UserObject::Handles::Table userObjects;
  const std::shared_ptr<WorkQueue> userObjectDestructors = std::make_shared<WorkQueue>();
  HandleTable<cudaGraphExec_t, std::shared_ptr<ExecutableGraph>, cudaErrorInvalidValue> executables;

 private:
  std::mutex mutex_;
  std::map<cudaGraph_t, std::unique_ptr<Graph>> ownedByProgram_;
};

}  // namespace ocelot::runtime
