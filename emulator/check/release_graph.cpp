#include "emulator/check/release_graph.h"

#include <algorithm>
#include <utility>

namespace ocelot::emulator::check {
namespace {

constexpr unsigned kWholeBlock = ~0U;

}  // namespace

ReleaseGraph::Id ReleaseGraph::add(const Accesses& accesses, Id first, Id second) {
  nodes_.push_back({accesses, first, second});
  return firstId_ + nodes_.size() - 1;
}

ReleaseGraph::Id ReleaseGraph::join(Id first, Id second) {
  const auto [older, newer] = std::minmax(first, second);
  if (older < firstId_ || older == newer) return newer;
  const Node& later = node(newer);
  if (later.first == older || later.second == older) return newer;
  return add({.time = std::max(later.own.time, node(older).own.time)}, older, newer);
}

void ReleaseGraph::reach(Id id) {
  if (id >= firstId_ && std::exchange(node(id).search, search_) != search_)
    frontier_.emplace(node(id).own.time, id);
}

bool ReleaseGraph::contains(Id set, uint64_t block, unsigned warp, uint64_t time) {
  if (set < firstId_ || node(set).own.time < time) return false;
  if (std::exchange(root_, set) != set) {
    ++search_;
    frontier_ = {};
    knownUntil_.clear();
    reach(set);
  }
  for (const unsigned part : {warp, kWholeBlock})
    if (const auto known = knownUntil_.find({block, part});
        known != knownUntil_.end() && known->second >= time)
      return true;
  // Nothing that is older than the access can cover it.
  while (!frontier_.empty() && frontier_.top().first >= time) {
    const Node next = node(frontier_.top().second);
    frontier_.pop();
    reach(next.first);
    reach(next.second);
    const Accesses& own = next.own;
    if (own.barrierTime == 0) continue;
    uint64_t& ofWarp = knownUntil_[{own.block, own.warp}];
    uint64_t& ofBlock = knownUntil_[{own.block, kWholeBlock}];
    ofWarp = std::max(ofWarp, own.time);
    ofBlock = std::max(ofBlock, own.barrierTime);
    if (own.block == block && (own.warp == warp || own.barrierTime >= time)) return true;
  }
  return false;
}

void ReleaseGraph::clear() {
  firstId_ += nodes_.size();
  nodes_.clear();
}

}  // namespace ocelot::emulator::check
