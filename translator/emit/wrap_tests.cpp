#include "translator/emit/wrap_tests.h"

#include <ranges>

#include "ocelot/analysis/intervals.h"
#include "translator/emit/lane_spacing.h"
#include "translator/emit/operations.h"

namespace ocelot::translator {
namespace {

/// A longer basic block is not worth compiling once more.
constexpr size_t kMaxRepeatedOperations = 300;

bool canRunEarly(const Operation& operation) {
  return operation.opcode() == Opcode::ReadSpecial ||
         (operation.opcode() == Opcode::Ld && operation.space == ptx::Space::Param) ||
         analysis::hasIntervalRule(operation);
}

std::vector<const Operation*> backwardSliceOf(std::set<Register> wanted,
                                              const kernel::BasicBlock& block) {
  std::vector<const Operation*> needed;
  for (const Operation& operation : block.operations | std::views::reverse) {
    const auto take = [&](Register result) { return wanted.erase(result) != 0; };
    if (std::ranges::count_if(operation.results, take) == 0) continue;
    needed.push_back(&operation);
    for (const kernel::Value& source : operation.sources)
      if (!source.isConstant) wanted.insert(source.reg());
  }
  std::ranges::reverse(needed);
  return needed;
}

}  // namespace

WrapTests::WrapTests(const RegionPlan& plan, const kernel::BasicBlock& block) {
  if (block.operations.size() > kMaxRepeatedOperations) return;
  // An address counts only if all of the basic block's accesses through it see the same value.
  std::set<Register> late;
  std::set<Register> excluded;
  size_t accesses = 0;
  for (const Operation& operation : block.operations) {
    const auto isLate = [&](const kernel::Value& source) {
      return !source.isConstant && late.contains(source.reg());
    };
    if ((operation.opcode() == Opcode::Ld || operation.opcode() == Opcode::St) &&
        !operation.address().isConstant) {
      const Register address = operation.address().reg();
      const Shape& shape = plan.divergence().shapeOf(address);
      if (late.contains(address) || excluded.contains(address)) {
        excluded.insert(address);
      } else if (shape.hasIndex() && spacingOf(shape)) {
        addresses_.insert(address);
        ++accesses;
      }
    }
    for (const Register result : operation.results) {
      if (addresses_.contains(result)) excluded.insert(result);
      if (!canRunEarly(operation) || std::ranges::any_of(operation.sources, isLate) ||
          plan.divergence().shapeOf(result).isVarying())
        late.insert(result);
    }
  }
  std::erase_if(addresses_, [&](Register address) { return excluded.contains(address); });
  if (accesses < 2) addresses_.clear();
  needed_ = backwardSliceOf(addresses_, block);
}

llvm::Value* WrapTests::emit(Emitter& e, SliceRegisters& registers) const {
  std::map<Register, LaneValue> computed;
  const auto read = [&](const kernel::Value& value) {
    const auto found = value.isConstant ? computed.end() : computed.find(value.reg());
    return found != computed.end() ? found->second : registers.read(value);
  };
  for (const Operation* operation : needed_) {
    llvm::SmallVector<LaneValue, 3> sources;
    for (const kernel::Value& source : operation->sources) sources.push_back(read(source));
    const LaneValues results = emitOperation(e, *operation, 0, {*operation, sources}, nullptr);
    for (const auto [reg, value] : llvm::zip_equal(operation->results, results))
      computed.insert_or_assign(reg, e.convertToShape(value, e.plan.divergence().shapeOf(reg)));
  }
  llvm::Value* holds = e.getTrue();
  for (const Register address : addresses_)
    holds = e.CreateAnd(doesNotWrap(e, read(e.plan.kernel().value(address))), holds);
  return holds;
}

}  // namespace ocelot::translator
