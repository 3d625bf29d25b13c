#include "ocelot/passes/group_accumulations.h"

#include <map>
#include <set>

#include "ocelot/analysis/register_tiles.h"

namespace ocelot::passes {
namespace {

using namespace kernel;

constexpr size_t kSumsInGroup = 4;
constexpr size_t kMinSums = 8;
constexpr size_t kMinTermsPerSum = 3;

/// Consecutive operations in which the terms of each sum can move down, past those of other sums
/// and past all other operations.
class AccumulationRun {
 public:
  /// Returns false, having changed nothing, if the operation cannot join the run.
  bool append(const Operation& operation) {
    if (analysis::addsProduct(operation)) return appendTerm(operation);
    const auto isUsed = [this](Register reg) {
      return sumOf_.contains(reg) || factors_.contains(reg);
    };
    if (std::ranges::any_of(operation.results, isUsed) ||
        std::ranges::any_of(operation.sources, [this](const Value& each) { return isSum(each); }))
      return false;
    groups_.push_back(0);
    return true;
  }

  /// Reorders the run, whose first operation is at `start`, if that is worthwhile.
  void reorder(std::vector<Operation>::iterator start) const {
    if (sumCount_ < kMinSums || termCount_ < kMinTermsPerSum * sumCount_ ||
        !analysis::isRegisterTile({start, groups_.size()}, termCount_ / 2))
      return;
    std::multimap<size_t, Operation> byGroup;
    for (auto operation = start; const size_t group : groups_)
      byGroup.emplace(group, std::move(*operation++));
    for (auto& [group, operation] : byGroup) *start++ = std::move(operation);
  }

 private:
  bool isSum(const Value& value) const { return !value.isConstant && sumOf_.contains(value.reg()); }

  bool appendTerm(const Operation& term) {
    const Value& addend = term.c();
    const size_t sum = isSum(addend) ? sumOf_.at(addend.reg()) : sumCount_;
    const Register result = term.results[0];
    const auto owner = sumOf_.find(result);
    if (isSum(term.a()) || isSum(term.b()) || factors_.contains(result) ||
        (owner != sumOf_.end() && owner->second != sum))
      return false;
    for (const Value& factor : {term.a(), term.b()})
      if (!factor.isConstant) factors_.insert(factor.reg());
    if (!addend.isConstant) sumOf_[addend.reg()] = sum;
    sumOf_[result] = sum;
    sumCount_ = std::max(sumCount_, sum + 1);
    ++termCount_;
    groups_.push_back(1 + sum / kSumsInGroup);
    return true;
  }

  /// For each register that a term writes or adds to, the one sum that it belongs to.
  std::map<Register, size_t> sumOf_;
  std::set<Register> factors_;
  /// For each operation, the group of its sum, counted from 1, or 0 if it is no term.
  std::vector<size_t> groups_;
  size_t sumCount_ = 0;
  size_t termCount_ = 0;
};

}  // namespace

void groupAccumulations(Kernel& kernel) {
  for (BasicBlock& block : kernel.blocks) {
    for (auto next = block.operations.begin(); next != block.operations.end();) {
      const auto start = next;
      AccumulationRun run;
      while (next != block.operations.end() && run.append(*next)) ++next;
      run.reorder(start);
    }
  }
}

}  // namespace ocelot::passes
