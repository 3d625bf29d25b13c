#pragma once

#include <vector>

#include "ocelot/kernel/kernel.h"

namespace ocelot::emulator {

struct Mbarrier;
class RegisterExpander;

/// The lanes of one warp that are at the start of the same basic block.
struct Path {
  enum class State : uint32_t {  // NOLINT(performance-enum-size): copying a byte and padding stalls
    Ready,
    Yielded,       ///< Has spun in a polling loop; Cluster decides when it is ready again
    AtCollective,  ///< Waits for other lanes of its member mask
    AtBarrier,
  };

  kernel::BlockId block = 0;
  LaneMask lanes = 0;
  State state = State::Ready;
};

/// The program counters of a warp's lanes. With the register file this is all the state of a warp,
/// and either engine can continue from it. interpreter.h shows how the paths change.
class Warp {
 public:
  /// An mbarrier's phase that a test has found incomplete.
  struct AwaitedPhase {
    const Mbarrier* mbarrier;
    unsigned parity;

    bool operator==(const AwaitedPhase&) const = default;
  };

  /// Puts the lanes at the kernel's entry. `loopCount` is the number of spin counters to keep.
  void start(LaneMask lanes, size_t loopCount) {
    paths_.assign(1, {0, lanes});
    arrivedAt.reset();
    clusterArrivals = clusterWaits = 0;
    spins.assign(loopCount, 0);
    awaited_.clear();
    expander = nullptr;
  }

  /// The paths in ascending order of basic block, at most one for each. Exited lanes are in none.
  const std::vector<Path>& paths() const { return paths_; }
  bool hasExited() const { return paths_.empty(); }
  LaneMask liveLanes() const;
  bool has(Path::State state) const {
    return std::ranges::find(paths_, state, &Path::state) != paths_.end();
  }

  /// Adds a path, merging it with any at the same basic block. Lanes placed at `kExit` have exited.
  void place(Path path);
  /// Removes these lanes from all paths.
  void remove(LaneMask lanes);
  void removeAll() { paths_.clear(); }
  /// Removes and returns the first ready path, or returns a path with no lanes.
  Path takeReady();
  /// Whether the basic block comes before all paths, so that lanes there would run next without
  /// merging. It is false for `kExit`.
  bool isBeforeAllPaths(kernel::BlockId block) const {
    return block < (paths_.empty() ? kernel::kExit : paths_.front().block);
  }
  /// Moves every path to the basic block `nextOf(path)`, and makes it ready.
  template <class Next>
  void advanceAll(Next nextOf) {
    if (paths_.size() == 1) {
      paths_[0] = {nextOf(paths_[0]), paths_[0].lanes};
      return;
    }
    for (const Path& path : std::exchange(paths_, {})) place({nextOf(path), path.lanes});
  }
  void wakeYielded();

  /// Notes that the mbarrier's current phase has failed a test.
  void await(const Mbarrier& mbarrier);
  /// The phases that have failed a test since the warp was last woken.
  const std::vector<AwaitedPhase>& awaited() const { return awaited_; }
  bool hasAwaitedPhaseCompleted() const;

  /// The barrier at which the whole warp waits and has been counted.
  std::optional<unsigned> arrivedAt;
  /// How often the warp has passed `barrier.cluster.arrive` and `barrier.cluster.wait`.
  uint64_t clusterArrivals = 0;
  uint64_t clusterWaits = 0;
  /// For each polling loop, the iterations that the interpreter has run since it last yielded
  /// there.
  std::vector<uint16_t> spins;
  /// If set, the only registers that may be read are the operands of the `bar` that the warp is at.
  const RegisterExpander* expander = nullptr;
  /// For the expander: the paths with which compiled code left the warp.
  std::vector<Path> pathsWhenLeft;

 private:
  std::vector<Path> paths_;
  std::vector<AwaitedPhase> awaited_;
};

}  // namespace ocelot::emulator
