#include "ocelot/analysis/interval_program.h"

#include <map>

namespace ocelot::analysis {
namespace {

using namespace kernel;

/// Copying this many registers of the state costs as much as one operation.
constexpr size_t kRegistersPerStep = 32;

bool loadsParameter(const Operation& operation) {
  return operation.opcode() == Opcode::Ld && operation.space == Space::Param;
}

/// Each register's writers, in the order of the basic blocks.
using WriterLists = std::vector<std::vector<std::pair<BlockId, const Operation*>>>;

WriterLists listWriters(const Kernel& kernel) {
  WriterLists writers(kernel.registerBits.size());
  for (BlockId id = 0; id < kernel.blocks.size(); ++id)
    for (const Operation& operation : kernel.blocks[id].operations)
      for (const Register result : operation.results) writers[result].emplace_back(id, &operation);
  return writers;
}

/// The operation that gives a predicate the value that it has at the end of `block`, if running it
/// again there would give the same.
const Operation* currentDefinitionOf(const Value& predicate, BlockId block,
                                     const WriterLists& writers, const Loops& loops) {
  if (predicate.isConstant || writers[predicate.reg()].size() != 1) return nullptr;
  const auto definition = writers[predicate.reg()][0];
  const auto keepsValue = [&](const Value& source) {
    if (source.isConstant) return true;
    if (definition.first != block)
      return writers[source.reg()].size() == 1 && loops.innermostAt(definition.first) == kNoLoop;
    return std::ranges::none_of(writers[source.reg()], [&](const auto& writer) {
      return writer.first == block && writer.second >= definition.second;
    });
  };
  return hasIntervalRule(*definition.second) &&
                 std::ranges::all_of(definition.second->sources, keepsValue)
             ? definition.second
             : nullptr;
}

}  // namespace

class IntervalProgram::Execution {
 public:
  Execution(const IntervalProgram& program, Client& client, const Limits& limits)
      : program_(program), client_(client), limits_(limits) {}

  bool run() {
    pending_.emplace(0, program_.initialState_);
    for (int64_t steps = limits_.steps; !pending_.empty();) {
      const BlockId id = pending_.begin()->first;
      state_ = std::move(pending_.extract(id).mapped());
      steps -= int64_t(1 + program_.blocks_[id].steps.size() + state_.size() / kRegistersPerStep);
      if (steps < 0) return false;
      for (const Step& step : program_.blocks_[id].steps) execute(step);
      if (program_.kernel_.blocks[id].next > id || startsNewIteration(id)) branchFrom(id);
    }
    return true;
  }

 private:
  using State = std::vector<Interval>;

  Interval read(const Value& value) const {
    return value.isConstant ? Interval::exactly(value.payload, value.bits)
                            : state_[program_.positions_[value.reg()]];
  }

  void execute(const Step& step) {
    const Operation& operation = *step.operation;
    if (step.number != kNone) client_.observe(step.number, operation, read(operation.sources[0]));
    const Interval address = loadsParameter(operation) ? read(operation.address()) : Interval{};
    for (size_t index = 0; index < operation.results.size(); ++index) {
      const uint32_t position = program_.positions_[operation.results[index]];
      if (position == kNone) continue;
      const unsigned bits = state_[position].bits;
      state_[position] = loadsParameter(operation) ? client_.parameter(operation, index, address)
                                                   : resultOf(operation, bits);
    }
  }

  Interval resultOf(const Operation& operation, unsigned bits) const {
    if (operation.opcode() == Opcode::ReadSpecial)
      return client_.input(Input(operation.input().payload), bits);
    if (!hasIntervalRule(operation)) return Interval::anything(bits);
    std::array<Interval, 3> sources;
    for (size_t index = 0; index < operation.sources.size(); ++index)
      sources[index] = read(operation.sources[index]);
    return evaluate(operation, std::span(sources).first(operation.sources.size()), bits);
  }

  /// An iteration that starts as the last one did finds nothing new.
  bool startsNewIteration(BlockId latch) {
    iterations_ = std::exchange(lastLatch_, latch) == latch ? iterations_ + 1 : 1;
    State& previous = atLatches_[latch];
    if (limits_.iterations &&
        (program_.blocks_[latch].closesOuterLoop || iterations_ > *limits_.iterations))
      for (size_t index = 0; index < previous.size(); ++index)
        state_[index] = previous[index].join(state_[index]) == previous[index]
                            ? previous[index]
                            : Interval::anything(previous[index].bits);
    return std::exchange(previous, state_) != state_;
  }

  void branchFrom(BlockId id) {
    const BasicBlock& block = program_.kernel_.blocks[id];
    const Interval condition = read(block.condition);
    const auto& conditions = program_.blocks_[id].conditions;
    if (condition.mayBe(true) && block.taken != kExit)
      arrive(block.taken, condition.isExact() ? std::move(state_) : State(state_), conditions[1]);
    if (condition.mayBe(false) && block.next != kExit)
      arrive(block.next, std::move(state_), conditions[0]);
  }

  void arrive(BlockId target, State state, const std::vector<EdgeCondition>& conditions) {
    for (const auto& [comparison, result] : conditions) {
      std::array<Interval, 2> constants;
      const auto operand = [&](const Value& value, Interval& constant) -> Interval& {
        return value.isConstant ? constant = Interval::exactly(value.payload, value.bits)
                                : state[program_.positions_[value.reg()]];
      };
      assume(*comparison, result, operand(comparison->a(), constants[0]),
             operand(comparison->b(), constants[1]));
    }
    State& waiting = pending_[target];
    for (size_t index = 0; index < waiting.size(); ++index)
      if (state[index] != waiting[index]) state[index] = state[index].join(waiting[index]);
    waiting = std::move(state);
  }

  const IntervalProgram& program_;
  Client& client_;
  Limits limits_;
  State state_;
  std::map<BlockId, State> pending_;
  std::map<BlockId, State> atLatches_;
  BlockId lastLatch_ = kExit;
  unsigned iterations_ = 0;  ///< The passes through `lastLatch_` since one through another latch
};

IntervalProgram::IntervalProgram(const Kernel& kernel, const Loops& loops,
                                 bool (*isObserved)(const Operation&))
    : kernel_(kernel) {
  findTrackedRegisters(isObserved);
  for (const BasicBlock& block : kernel.blocks) {
    std::vector<Step>& steps = blocks_.emplace_back().steps;
    for (const Operation& operation : block.operations) {
      const auto isTracked = [this](Register reg) { return positions_[reg] != kNone; };
      if (isObserved(operation)) {
        steps.push_back({&operation, observedCount_++});
      } else if (std::ranges::any_of(operation.results, isTracked)) {
        steps.push_back({&operation, kNone});
      }
    }
  }
  for (LoopId id = 0; id < loops.size(); ++id)
    if (loops[id].parent != kNoLoop) blocks_[loops[loops[id].parent].latch].closesOuterLoop = true;
  findEdgeConditions(loops);
}

void IntervalProgram::findTrackedRegisters(bool (*isObserved)(const Operation&)) {
  positions_.assign(kernel_.registerBits.size(), kNone);
  std::vector<Register> worklist;
  const auto track = [&](const Value& value) {
    if (value.isConstant || positions_[value.reg()] != kNone) return;
    positions_[value.reg()] = uint32_t(initialState_.size());
    initialState_.push_back(Interval::exactly(0, value.bits));
    worklist.push_back(value.reg());
  };
  for (const BasicBlock& block : kernel_.blocks) {
    track(block.condition);
    for (const Operation& operation : block.operations)
      if (isObserved(operation)) track(operation.sources[0]);
  }
  const WriterLists writers = listWriters(kernel_);
  while (!worklist.empty()) {
    const Register reg = worklist.back();
    worklist.pop_back();
    for (const auto& [block, writer] : writers[reg])
      if (hasIntervalRule(*writer) || loadsParameter(*writer))
        std::ranges::for_each(writer->sources, track);
  }
}

void IntervalProgram::findEdgeConditions(const Loops& loops) {
  constexpr unsigned kMaxDepth = 4;
  const WriterLists writers = listWriters(kernel_);
  const auto collect = [&](const auto& self, BlockId id, const Value& predicate, bool truth,
                           unsigned depth, std::vector<EdgeCondition>& found) -> void {
    const Operation* definition = currentDefinitionOf(predicate, id, writers, loops);
    if (definition == nullptr || depth == kMaxDepth) return;
    const Opcode opcode = definition->opcode();
    if (opcode == Opcode::Setp) found.push_back({definition, truth});
    if (opcode == Opcode::Not || opcode == (truth ? Opcode::And : Opcode::Or))
      for (const Value& source : definition->sources)
        self(self, id, source, truth != (opcode == Opcode::Not), depth + 1, found);
  };
  for (BlockId id = 0; id < blocks_.size(); ++id)
    for (const bool truth : {false, true})
      collect(collect, id, kernel_.blocks[id].condition, truth, 0,
              blocks_[id].conditions[size_t(truth)]);
}

bool IntervalProgram::run(Client& client, const Limits& limits) const {
  return Execution(*this, client, limits).run();
}

}  // namespace ocelot::analysis
