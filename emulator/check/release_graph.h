#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <queue>

namespace ocelot::emulator::check {

/// What threads learn of each other's accesses through fences, flags and named barriers. A node
/// stands for a set of accesses: its own, and those of its parents. Passing knowledge on is
/// therefore one new node, however many blocks it covers, and only a conflict starts a search.
class ReleaseGraph {
 public:
  /// Zero is the empty set.
  using Id = uint64_t;

  /// The accesses of a warp up to `time`, and those of its block up to `barrierTime`.
  struct Accesses {
    uint64_t block = 0;
    unsigned warp = 0;
    uint64_t time = 0;
    uint64_t barrierTime = 0;
  };

  Id add(const Accesses& accesses, Id first, Id second);
  Id join(Id first, Id second);
  bool contains(Id set, uint64_t block, unsigned warp, uint64_t time);

  size_t size() const { return nodes_.size(); }
  /// All sets made so far become empty.
  void clear();

 private:
  struct Node {
    Accesses own;  ///< A join has no barrier time, and the time of its later parent
    Id first = 0;
    Id second = 0;
    uint64_t search = 0;  ///< The last that reached it
  };

  Node& node(Id id) { return nodes_[id - firstId_]; }
  void reach(Id id);

  Id firstId_ = 1;
  std::deque<Node> nodes_;

  // The latest search, which the next question about the same set continues.
  Id root_ = 0;
  uint64_t search_ = 0;
  std::priority_queue<std::pair<uint64_t, Id>> frontier_;
  std::map<std::pair<uint64_t, unsigned>, uint64_t> knownUntil_;
};

}  // namespace ocelot::emulator::check
