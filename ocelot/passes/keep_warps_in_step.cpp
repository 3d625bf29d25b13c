#include "ocelot/passes/keep_warps_in_step.h"

#include "ocelot/analysis/broadcast_races.h"
#include "ocelot/analysis/dominators.h"
#include "ocelot/analysis/loops.h"

namespace ocelot::passes {
namespace {

using namespace kernel;

/// What a thread may have done since the last barrier.
enum class SinceBarrier : uint8_t { Nothing, Accessed, AccessedThenWaited };

/// Two kinds of access, of which a program expects all of the first to precede any of the second.
struct Race {
  bool (*isFirst)(const Operation&);
  bool (*isSecond)(const Operation&);
};

bool readsShared(const Operation& operation) {
  return operation.opcode() == Opcode::Ldmatrix ||
         (operation.opcode() == Opcode::Ld && operation.space == Space::Shared);
}

template <Opcode kOpcode>
bool isOnShared(const Operation& operation) {
  return operation.opcode() == kOpcode && operation.space == Space::Shared;
}

/// Whether a GPU takes long enough over the operation for other warps to catch up.
bool isSlowOnGpu(const Operation& operation) {
  if (operation.opcode() == Opcode::Ld)
    return operation.space == Space::Global || operation.space == Space::Generic;
  return operation.opcode() == Opcode::Tex || operation.opcode() == Opcode::Shfl;
}

SinceBarrier after(const Operation& operation, SinceBarrier before, const Race& race) {
  using enum SinceBarrier;
  if (operation.opcode() == Opcode::Bar) return Nothing;
  if (before == Nothing) return race.isFirst(operation) ? Accessed : Nothing;
  return isSlowOnGpu(operation) ? AccessedThenWaited : before;
}

void insertMark(Kernel& kernel, BlockId id, size_t position, std::vector<BlockId>& order) {
  const auto mark = BlockId(kernel.blocks.size());
  BasicBlock rest = kernel.blocks[id];
  rest.operations.erase(rest.operations.begin(), rest.operations.begin() + ptrdiff_t(position));
  kernel.blocks[id].operations.resize(position);
  kernel.blocks[id].jumpTo(mark);
  const Operation keepInStep{.mnemonic = Opcode::Mark,
                             .results = {},
                             .sources = {Value::constant(uint64_t(Mark::KeepInStep), 32)},
                             .origin = rest.operations.empty() ? 0 : rest.operations[0].origin};
  kernel.blocks.push_back({.operations = {keepInStep}, .next = mark + 1});
  kernel.blocks.push_back(std::move(rest));
  order.insert(order.end(), {mark, mark + 1});
}

/// `marks` has a position for some of the basic blocks.
void insertMarks(Kernel& kernel, std::span<const std::optional<size_t>> marks) {
  std::vector<BlockId> order;
  for (BlockId id = 0; id < marks.size(); ++id) {
    order.push_back(id);
    if (const std::optional<size_t> position = marks[id]) insertMark(kernel, id, *position, order);
  }
  kernel.reorderBlocks(order);
}

void markBroadcastRaces(Kernel& kernel) {
  const std::set<BlockId> tests = analysis::findTestsInBroadcastRaces(kernel);
  if (tests.empty()) return;
  std::vector<std::optional<size_t>> marks(kernel.blocks.size());
  for (const BlockId test : tests) marks[test] = kernel.blocks[test].operations.size();
  insertMarks(kernel, marks);
}

class StepMarker {
 public:
  StepMarker(Kernel& kernel, Race race)
      : kernel_(kernel),
        race_(race),
        loops_(kernel),
        dominators_(kernel),
        barriersBefore_(kernel.blocks.size() + 1) {
    for (BlockId id = 0; id < kernel.blocks.size(); ++id)
      barriersBefore_[id + 1] = barriersBefore_[id] + (kernel.blocks[id].isBarrier() ? 1 : 0);
  }

  void run() {
    if (barriersBefore_.back() == 0) return;
    findStatesAtEntry();
    const std::vector<BlockId> roundEnds = findRoundEnds();
    const auto count = BlockId(kernel_.blocks.size());
    std::vector<std::optional<size_t>> marks(count);
    std::vector<bool> isRoundMarked(count);
    for (BlockId id = 0; id < count; ++id) {
      const std::optional<size_t> second = findSecondAccess(id);
      const BlockId end = second ? roundEnds[headerOfInnerLoops(id).value_or(id)] : kExit;
      if (!second || end == kExit || isRoundMarked[end]) continue;
      BlockId place = dominators_.common(id, end);
      while (const auto header = headerOfInnerLoops(place)) place = dominators_.immediate(*header);
      if (!marks[place])
        marks[place] = positionAfterFirstAccesses(
            place, place == id ? *second : kernel_.blocks[place].operations.size());
      isRoundMarked[end] = marks[place].has_value();
    }
    insertMarks(kernel_, marks);
  }

 private:
  /// The header of the outermost loop without a barrier that contains the basic block.
  std::optional<BlockId> headerOfInnerLoops(BlockId id) const {
    std::optional<BlockId> header;
    for (auto loop = loops_.innermostAt(id);
         loop != analysis::kNoLoop &&
         barriersBefore_[loops_[loop].header] == barriersBefore_[loops_[loop].latch];
         loop = loops_[loop].parent)
      header = loops_[loop].header;
    return header;
  }

  void findStatesAtEntry() {
    atEntry_.assign(kernel_.blocks.size(), SinceBarrier::Nothing);
    for (bool changed = true; std::exchange(changed, false);) {
      for (BlockId id = 0; id < kernel_.blocks.size(); ++id) {
        SinceBarrier state = atEntry_[id];
        for (const Operation& operation : kernel_.blocks[id].operations)
          state = after(operation, state, race_);
        BasicBlock::forEachSuccessor(kernel_.blocks[id], [&](BlockId next) {
          changed |= state > atEntry_[next];
          atEntry_[next] = std::max(atEntry_[next], state);
        });
      }
    }
  }

  /// For each basic block, the first that it leads to which is a barrier, or the latch of a loop
  /// with one. kExit if there is none.
  std::vector<BlockId> findRoundEnds() const {
    std::vector<BlockId> ends(kernel_.blocks.size(), kExit);
    for (auto id = BlockId(ends.size()); id-- > 0;) {
      const BasicBlock& block = kernel_.blocks[id];
      if (block.isBarrier() || (block.next < id && !headerOfInnerLoops(id))) ends[id] = id;
      BasicBlock::forEachSuccessor(
          block, [&](BlockId next) { ends[id] = std::min(ends[id], ends[next]); });
    }
    return ends;
  }

  std::optional<size_t> findSecondAccess(BlockId id) const {
    SinceBarrier state = atEntry_[id];
    const std::vector<Operation>& operations = kernel_.blocks[id].operations;
    for (size_t index = 0; index < operations.size(); ++index) {
      const Operation& operation = operations[index];
      if (state == SinceBarrier::AccessedThenWaited && race_.isSecond(operation)) return index;
      state = after(operation, state, race_);
    }
    return std::nullopt;
  }

  /// The place in a basic block, not after `end`, that follows the first kind of access. Empty
  /// if none precedes it, or if the basic block cannot be split.
  std::optional<size_t> positionAfterFirstAccesses(BlockId id, size_t end) const {
    const BasicBlock& block = kernel_.blocks[id];
    if (block.isBarrier() || block.next < id) return std::nullopt;
    while (end != 0 && !race_.isFirst(block.operations[end - 1])) --end;
    return end != 0 || atEntry_[id] != SinceBarrier::Nothing ? std::optional(end) : std::nullopt;
  }

  Kernel& kernel_;
  Race race_;
  analysis::Loops loops_;
  analysis::Dominators dominators_;
  std::vector<unsigned> barriersBefore_;
  std::vector<SinceBarrier> atEntry_;
};

}  // namespace

void keepWarpsInStep(Kernel& kernel) {
  StepMarker(kernel, {readsShared, isOnShared<Opcode::St>}).run();
  StepMarker(kernel, {isOnShared<Opcode::St>, isOnShared<Opcode::Atom>}).run();
  markBroadcastRaces(kernel);
}

}  // namespace ocelot::passes
