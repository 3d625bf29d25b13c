#include "runtime/core/graphs/graph.h"

namespace ocelot::runtime {
namespace {

auto edgeFrom(const Node& from, std::vector<Node::Edge>& edges) {
  return std::ranges::find(edges, &from, &Node::Edge::from);
}

/// Searches the shorter of the two lists, since one node may have thousands of edges.
bool hasEdge(const Node& from, Node& to) {
  if (to.dependencies.size() <= from.dependents.size())
    return edgeFrom(from, to.dependencies) != to.dependencies.end();
  return std::ranges::any_of(from.dependents, [&](const auto& edge) { return edge.first == &to; });
}

void addEdge(Node& from, Node& to, cudaGraphEdgeData data) {
  to.dependencies.push_back({&from, data});
  from.dependents.emplace_back(&to, data);
}

void forgetDependent(Node& from, const Node& to) {
  std::erase_if(from.dependents, [&](const auto& edge) { return edge.first == &to; });
}

}  // namespace

Node::Node(Graph& owner, Command work)
    : graph(owner),
      id(owner.nextNodeId++),
      scopedHandle(owner.tables.nodes, this),
      command(std::move(work)) {}

Graph::Graph(GraphTables& owner)
    : tables(owner), id(++owner.lastGraphId), scopedHandle_(owner.graphs, this) {}

Node& Graph::node(cudaGraphNode_t handle) const {
  Node& found = *tables.nodes.find(handle);
  require(&found.graph == this);
  return found;
}

std::vector<Node*> Graph::nodesAt(std::span<const cudaGraphNode_t> handles) const {
  require(handles.size() < 2 || std::set(handles.begin(), handles.end()).size() == handles.size());
  std::vector<Node*> found;
  found.reserve(handles.size());
  for (cudaGraphNode_t each : handles) found.push_back(&node(each));
  return found;
}

Node& Graph::add(Command command, std::span<const cudaGraphNode_t> dependencies,
                 const cudaGraphEdgeData* edgeData) {
  const std::vector<Node*> sources = nodesAt(dependencies);
  auto owned = std::make_unique<Node>(*this, std::move(command));
  Node& added = *owned;
  memory_.add(added);
  added.position = nodes_.insert(nodes_.end(), std::move(owned));
  for (size_t index = 0; index < sources.size(); ++index)
    addEdge(*sources[index], added, edgeDataAt(edgeData, index));
  if (std::holds_alternative<MemAlloc>(added.command) ||
      std::holds_alternative<MemFree>(added.command))
    isTopologyFixed_ = true;
  return added;
}

Node& Graph::addAllocation(StreamOrderedAllocator& allocator,
                           const std::shared_ptr<MemoryPool>& pool, uint64_t size,
                           std::span<const cudaGraphNode_t> dependencies,
                           const cudaGraphEdgeData* edgeData) {
  return add(MemAlloc{memory_.reserve(allocator, pool, size, nodesAt(dependencies))}, dependencies,
             edgeData);
}

void Graph::adopt(Node& node, std::unique_ptr<Graph> body) {
  isTopologyFixed_ = isTopologyFixed_ || body->isTopologyFixed_;
  node.bodies.push_back(std::move(body));
}

void Graph::remove(Node& node) {
  require(!isTopologyFixed_);
  for (const Node::Edge& edge : node.dependencies) forgetDependent(*edge.from, node);
  for (const auto& [dependent, data] : node.dependents)
    dependent->dependencies.erase(edgeFrom(node, dependent->dependencies));
  nodes_.erase(node.position);
}

void Graph::connect(cudaGraphNode_t from, cudaGraphNode_t to, cudaGraphEdgeData data) const {
  Node& source = node(from);
  Node& target = node(to);
  require(from != to && !hasEdge(source, target));
  addEdge(source, target, data);
}

void Graph::disconnect(cudaGraphNode_t from, cudaGraphNode_t to) const {
  Node& source = node(from);
  Node& target = node(to);
  require(hasEdge(source, target) && !isTopologyFixed_);
  target.dependencies.erase(edgeFrom(source, target.dependencies));
  forgetDependent(source, target);
}

bool Graph::contains(std::initializer_list<cudaGraphNodeType> types) const {
  return std::ranges::any_of(nodes_, [&](const auto& each) {
    return std::ranges::find(types, nodeTypeOf(each->command)) != types.end() ||
           std::ranges::any_of(each->bodies,
                               [&](const auto& body) { return body->contains(types); });
  });
}

std::unique_ptr<Graph> Graph::clone() const {
  require(!ownsMemory() && !contains({cudaGraphNodeTypeConditional}), cudaErrorNotSupported);
  auto copy = std::make_unique<Graph>(tables);
  copy->userObjects = userObjects;
  for (const auto& original : nodes_) {
    Node& counterpart = copy->add(original->command, {});
    counterpart.hints = original->hints;
    for (const auto& body : original->bodies) copy->adopt(counterpart, body->clone());
    copy->clonesByOriginal_[original->handle()] = counterpart.handle();
  }
  for (const auto& original : nodes_)
    for (const auto& [from, data] : original->dependencies)
      addEdge(copy->cloneOf(from->handle()), copy->cloneOf(original->handle()), data);
  return copy;
}

Node& Graph::cloneOf(cudaGraphNode_t original) const {
  const auto found = clonesByOriginal_.find(original);
  require(found != clonesByOriginal_.end());
  return node(found->second);
}

cudaGraph_t GraphTables::giveToProgram(std::unique_ptr<Graph> graph) {
  cudaGraph_t handle = graph->handle();
  const std::scoped_lock lock(mutex_);
  ownedByProgram_.emplace(handle, std::move(graph));
  return handle;
}

std::unique_ptr<Graph> GraphTables::takeFromProgram(cudaGraph_t handle) {
  const std::scoped_lock lock(mutex_);
  auto entry = ownedByProgram_.extract(handle);
  require(!entry.empty());
  return std::move(entry.mapped());
}

}  // namespace ocelot::runtime
