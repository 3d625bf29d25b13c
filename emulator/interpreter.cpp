#include "emulator/interpreter.h"

#include "emulator/executable.h"
#include "emulator/observer.h"
#include "emulator/rendezvous.h"
#include "emulator/thread_block.h"

namespace ocelot::emulator {
namespace {

using State = Path::State;

/// A compare-and-swap loop may need 32 iterations to serve a whole warp, and should not yield.
constexpr uint16_t kSpinsBeforeYielding = 48;
/// Lanes that are woken stand at the latch, and must pass it once to test their mbarrier again.
constexpr uint16_t kSpinsOnMbarrier = 2;

class Interpreter {
 public:
  Interpreter(ThreadBlock& block, unsigned warp)
      : block_(block),
        executable_(block.executable()),
        warp_(block.warp(warp)),
        issue_(block.current),
        observers_(block.launch().observers) {
    issue_ = block.issueFor(warp, 0);
  }

  void run() {
    do {
      for (Path path; hasTurn_ && (path = warp_.takeReady()).lanes != 0;)
        runPath(path.block, path.lanes);
    } while (hasTurn_ && warp_.has(State::AtCollective) && completeCollective());
    issue_.instruction = nullptr;
  }

 private:
  /// Runs one path for as long as its lanes agree on branches and stay before all other paths. The
  /// path has been taken out of the warp, and is put back where it stops.
  void runPath(kernel::BlockId block, LaneMask lanes) {
    block_.expandRegisters(issue_.warp);
    do {
      if (const kernel::BasicBlock& code = executable_.kernel().blocks[block];
          code.keepsWarpsInStep()) {
        hasTurn_ = false;
        return warp_.place({code.next, lanes});
      }
      if (const State state = stateOnReaching(block, lanes); state != State::Ready)
        return warp_.place({block, lanes, state});
      block = execute(block, lanes, 0);
    } while (warp_.isBeforeAllPaths(block));
    warp_.place({block, lanes});
  }

  State stateOnReaching(kernel::BlockId block, LaneMask lanes) {
    const kernel::BasicBlock& code = executable_.kernel().blocks[block];
    if (code.operations.empty()) return shouldYieldAt(block) ? State::Yielded : State::Ready;
    if (code.isBarrier()) return State::AtBarrier;
    return code.waitsForWarp() && awaitsOtherLanes({block, lanes}) ? State::AtCollective
                                                                   : State::Ready;
  }

  /// Counts an iteration if the basic block is the latch of a polling loop, and restarts the counts
  /// of the loops nested in that loop.
  bool shouldYieldAt(kernel::BlockId block) {
    const analysis::LoopId loop = executable_.pollingLoopClosedBy(block);
    if (loop == analysis::kNoLoop) return false;
    const analysis::Loops& loops = executable_.loops();
    for (size_t inner = loop + 1;
         inner < loops.size() && loops[loop].contains(loops[analysis::LoopId(inner)].header);
         ++inner)
      warp_.spins[inner] = 0;
    const uint16_t limit =
        executable_.awaitsMbarrier(loop) ? kSpinsOnMbarrier : kSpinsBeforeYielding;
    warp_.spins[loop] = uint16_t((warp_.spins[loop] + 1) % limit);
    return warp_.spins[loop] == 0;
  }

  /// Whether the collective at which the path stands names live lanes of other paths. The path must
  /// have been taken out of the warp.
  bool awaitsOtherLanes(const Path& path) {
    const LaneMask others = warp_.liveLanes();
    if (others == 0) return false;
    issue_.instruction = &executable_.instructionsOf(path.block).front();
    const LaneMask* members = issue_.memberMasks();
    LaneMask wanted = 0;
    for (const unsigned lane : SetBits(path.lanes)) wanted |= members[lane];
    return (wanted & others) != 0;
  }

  /// Returns false if no waiting collective has all its live members.
  bool completeCollective() {
    block_.expandRegisters(issue_.warp);
    const std::vector<Path> participants = rendezvous(block_, issue_.warp);
    for (const Path& path : participants) warp_.remove(path.lanes);
    for (const Path& path : participants)
      warp_.place({execute(path.block, path.lanes, 1), path.lanes});
    return !participants.empty();
  }

  /// Executes a basic block and returns its successor. If the lanes diverge, it adds both paths to
  /// the warp and returns `kExit`.
  kernel::BlockId execute(kernel::BlockId block, LaneMask lanes, size_t firstInstruction) {
    issue_.active = lanes;
    const auto instructions = executable_.instructionsOf(block).subspan(firstInstruction);
    if (observers_.empty()) {
      for (const Instruction& instruction : instructions) {
        issue_.instruction = &instruction;
        instruction.handler(issue_);
      }
    } else {
      executeObserved(block, instructions);
    }
    const kernel::BasicBlock& code = executable_.kernel().blocks[block];
    if (!code.isBranch()) return code.next;
    const std::byte* condition =
        issue_.registers + executable_.layout().offsetOf(code.condition.reg());
    const LaneMask taken = lanes & maskOf(reinterpret_cast<const Predicate*>(condition));
    if (taken == 0) return code.next;
    if (taken == lanes) return code.taken;
    warp_.place({code.taken, taken});
    warp_.place({code.next, lanes & ~taken});
    return kernel::kExit;
  }

  void executeObserved(kernel::BlockId block, std::span<const Instruction> instructions) {
    const LaneMask lanes = issue_.active;
    for (const Instruction& instruction : instructions) {
      issue_.instruction = &instruction;
      if (instruction.operation->waitsForWarp())
        for (Observer* observer : observers_) observer->onCollective({&issue_, 1});
      for (Observer* observer : observers_) observer->onInstruction(issue_);
      if (issue_.active != 0) instruction.handler(issue_);
      issue_.active = lanes;
    }
    for (Observer* observer : observers_) observer->onBasicBlockEnd(issue_, block);
  }

  ThreadBlock& block_;
  const Executable& executable_;
  Warp& warp_;
  Issue& issue_;
  std::span<Observer* const> observers_;
  bool hasTurn_ = true;
};

}  // namespace

void interpret(ThreadBlock& block, unsigned warp) { Interpreter(block, warp).run(); }

}  // namespace ocelot::emulator
