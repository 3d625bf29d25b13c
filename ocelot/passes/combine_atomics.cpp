#include "ocelot/passes/combine_atomics.h"

#include "ocelot/analysis/loops.h"

namespace ocelot::passes {
namespace {

using namespace kernel;

constexpr double kAssumedIterations = 32;
constexpr double kMaxChecksPerAtomic = 24;

bool mayTouchGlobal(const Operation& operation) {
  const Effects effects = operation.effects();
  return ((effects.reads | effects.writes) & spacesReachedBy(Space::Global)) != 0;
}

bool synchronizesThreads(const Operation& operation) {
  return operation.opcode() == Opcode::Bar || operation.opcode() == Opcode::BarWarp;
}

/// Whether the operation could tell anything outside the thread block of an earlier atomic, or see
/// its memory in a way that `membar` does not cover.
bool exposesAtomics(const Operation& operation) {
  if (operation.has(Modifier::Release) || operation.has(Modifier::Cluster)) return true;
  if (operation.opcode() == Opcode::Atom)
    return !operation.results.empty() && mayTouchGlobal(operation);
  if (operation.isAccess()) return operation.has(Modifier::Volatile);
  // A texture need not show what its own launch has written.
  if (synchronizesThreads(operation) || operation.opcode() == Opcode::Tex) return false;
  if (operation.opcode() == Opcode::ToolUpdate) return false;  // Its counter is the worker's own
  const Effects effects = operation.effects();
  return effects.ordersMemory || effects.isExternal || mayTouchGlobal(operation);
}

class AtomicCombiner {
 public:
  explicit AtomicCombiner(Kernel& kernel)
      : kernel_(kernel), firstFollowing_(kernel.blocks.size(), kNone) {}

  void run() {
    markAfterEach([this](const Operation& operation) { return isCombinable(operation); });
    // Other threads of the thread block may go on from any barrier, not only from the same one.
    if (anyFollowing(synchronizesThreads)) markAfterEach(synchronizesThreads);
    if (anyFollowing(exposesAtomics) || !isWorthwhile()) return;
    for (BlockId id = 0; id < kernel_.blocks.size(); ++id) rewrite(id);
  }

 private:
  static constexpr size_t kNone = ~size_t{0};

  bool isCombinable(const Operation& operation) const {
    using enum Modifier;
    if (operation.opcode() != Opcode::Atom || !operation.results.empty() ||
        !mayTouchGlobal(operation) || operation.has(Release) || operation.has(Noftz))
      return false;
    if (operation.type() == Type::F32 || operation.type() == Type::F64)
      return operation.has(Add) && kernel_.exactCapability == 0;
    return isInteger(operation.type()) && operation.mnemonic.hasAny({Add, Min, Max, And, Or, Xor});
  }

  bool needsCheck(BlockId id, size_t index, const Operation& operation) const {
    return index >= firstFollowing_[id] && operation.isAccess() && mayTouchGlobal(operation) &&
           !isCombinable(operation);
  }

  /// Marks all that can run after an operation that satisfies the predicate.
  template <class Predicate>
  void markAfterEach(Predicate predicate) {
    std::vector<BlockId> worklist;
    const auto mark = [&](BlockId id, size_t first) {
      if (firstFollowing_[id] == kNone) worklist.push_back(id);
      firstFollowing_[id] = std::min(firstFollowing_[id], first);
    };
    for (BlockId id = 0; id < kernel_.blocks.size(); ++id) {
      const std::vector<Operation>& operations = kernel_.blocks[id].operations;
      if (const auto found = std::ranges::find_if(operations, predicate); found != operations.end())
        mark(id, size_t(found - operations.begin()) + 1);
    }
    while (!worklist.empty()) {
      const BasicBlock& block = kernel_.blocks[worklist.back()];
      worklist.pop_back();
      BasicBlock::forEachSuccessor(block, [&](BlockId next) { mark(next, 0); });
    }
  }

  bool anyFollowing(bool (*predicate)(const Operation&)) const {
    for (BlockId id = 0; id < kernel_.blocks.size(); ++id)
      if (firstFollowing_[id] != kNone &&
          std::ranges::any_of(std::span(kernel_.blocks[id].operations).subspan(firstFollowing_[id]),
                              predicate))
        return true;
    return false;
  }

  bool isWorthwhile() const {
    if (std::ranges::count(firstFollowing_, kNone) == std::ssize(firstFollowing_)) return false;
    const analysis::Loops loops(kernel_);
    double balance = 0;
    for (BlockId id = 0; id < kernel_.blocks.size(); ++id) {
      double weight = 1;
      for (auto loop = loops.innermostAt(id); loop != analysis::kNoLoop; loop = loops[loop].parent)
        weight *= kAssumedIterations;
      for (size_t index = 0; const Operation& operation : kernel_.blocks[id].operations) {
        if (isCombinable(operation)) balance += weight * kMaxChecksPerAtomic;
        if (needsCheck(id, index++, operation)) balance -= weight;
      }
    }
    return balance > 0;
  }

  void rewrite(BlockId id) {
    std::vector<Operation>& operations = kernel_.blocks[id].operations;
    size_t index = 0;
    for (Operation& operation : std::exchange(operations, {})) {
      if (needsCheck(id, index++, operation)) addCheck(operation, operations);
      if (isCombinable(operation)) operation.mnemonic.setOpcode(Opcode::Red);
      operations.push_back(std::move(operation));
    }
  }

  void addCheck(const Operation& access, std::vector<Operation>& operations) {
    Value address = access.address();
    if (access.offset != 0) {
      const Register sum = kernel_.newRegister(64);
      operations.push_back({.mnemonic = {Opcode::Add, Type::U64},
                            .results = {sum},
                            .sources = {address, Value::constant(uint64_t(access.offset), 64)},
                            .origin = access.origin});
      address = kernel_.value(sum);
    }
    operations.push_back(
        {.mnemonic = Opcode::Membar, .results = {}, .sources = {address}, .origin = access.origin});
  }

  Kernel& kernel_;
  /// For each basic block, the first operation that can follow a combined atomic.
  std::vector<size_t> firstFollowing_;
};

}  // namespace

void combineAtomics(Kernel& kernel) { AtomicCombiner(kernel).run(); }

}  // namespace ocelot::passes
