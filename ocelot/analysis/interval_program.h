#pragma once

// Executes a kernel on intervals, once for all of its threads, to bound the values that some of its
// operations read. Only the operations that compute those values and the branch conditions run.
//
// Basic blocks run in their order, as in a warp, and the states that reach the same one are joined.
// Both sides of a branch run if both may be taken, each with what the condition says of its
// operands. A loop runs iteration by iteration, until no thread can go round again:
//
//     for (i = threadIdx.x; i < 600; i += 256)        with 256 threads, `use` is observed with
//       use(i);                                       0 to 255, 256 to 511, and 512 to 599
//
// Needs: a kernel whose blocks are scheduled.
// Guarantees: if a run finishes, each value that a thread can read at an observed operation lies in
// an interval that was reported for it.

#include "ocelot/analysis/intervals.h"
#include "ocelot/analysis/loops.h"

namespace ocelot::analysis {

class IntervalProgram {
 public:
  /// What a run needs from its caller, and gives to it.
  class Client {
   public:
    virtual ~Client() = default;
    virtual Interval input(kernel::Input which, unsigned bits) const = 0;
    /// One result of a load from the kernel's parameters.
    virtual Interval parameter(const kernel::Operation& load, size_t result,
                               const Interval& address) const = 0;
    /// `number` is the operation's position among those that are observed.
    virtual void observe(uint32_t number, const kernel::Operation& operation,
                         const Interval& firstSource) = 0;
  };

  struct Limits {
    /// A run gives up after about this many operations.
    int64_t steps = 0;
    /// If set, whatever still changes after this many iterations of an innermost loop, or after one
    /// of an outer loop, is taken to be anything. That ends the loop.
    std::optional<unsigned> iterations{};
  };

  /// The kernel must outlive the program.
  IntervalProgram(const kernel::Kernel& kernel, const Loops& loops,
                  bool (*isObserved)(const kernel::Operation&));

  uint32_t observedCount() const { return observedCount_; }
  /// Returns whether the run has finished.
  bool run(Client& client, const Limits& limits) const;

 private:
  class Execution;

  /// A comparison whose result is known on an edge.
  struct EdgeCondition {
    const kernel::Operation* comparison;
    bool result;
  };
  struct Step {
    const kernel::Operation* operation;
    uint32_t number;  ///< Among the observed operations, or kNone
  };
  struct Block {
    std::vector<Step> steps;
    std::array<std::vector<EdgeCondition>, 2> conditions;  ///< If the branch is not taken, and is
    bool closesOuterLoop = false;
  };

  static constexpr uint32_t kNone = ~uint32_t{0};

  void findTrackedRegisters(bool (*isObserved)(const kernel::Operation&));
  void findEdgeConditions(const Loops& loops);

  const kernel::Kernel& kernel_;
  std::vector<Block> blocks_;
  /// For each register, its position in the state of an execution, or kNone if it does not matter.
  std::vector<uint32_t> positions_;
  std::vector<Interval> initialState_;
  uint32_t observedCount_ = 0;
};

}  // namespace ocelot::analysis
