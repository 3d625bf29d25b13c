#include "ocelot/passes/group_accumulations.h"

#include <map>
#include <set>

#include "ocelot/analysis/register_tiles.h"
#include "ocelot/passes/split_long_blocks.h"

namespace ocelot::passes {
namespace {

using namespace kernel;

/// A square of sums needs the fewest factors.
constexpr size_t kGroupSide = 2;
constexpr size_t kMinSums = 8;
constexpr size_t kMinTermsPerSum = 3;

/// A group's row, counted from 1, and its column.
using Group = std::pair<size_t, size_t>;
/// Numbers values in the order in which they appear.
using Numbering = std::map<uint64_t, size_t>;

size_t numberIn(Numbering& numbering, const Value& value) {
  return numbering.try_emplace(value.payload, numbering.size()).first->second;
}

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
    groups_.emplace_back();
    return true;
  }

  /// Whether it repays its sums' loads and stores as well as a longer run would.
  bool hasEnoughTerms() const {
    constexpr size_t kEnoughTerms = 512;
    return termCount_ >= std::max(kEnoughTerms, (kMinTermsPerSum + 1) * groupOfSum_.size());
  }

  /// Reorders the run, whose first operation is at `start`, if that is worthwhile.
  void reorder(std::vector<Operation>::iterator start) const {
    if (groupOfSum_.size() < kMinSums || termCount_ < kMinTermsPerSum * groupOfSum_.size() ||
        !analysis::isRegisterTile({start, groups_.size()}, termCount_ / 2))
      return;
    std::multimap<Group, Operation> byGroup;
    for (auto operation = start; const Group& group : groups_)
      byGroup.emplace(group, std::move(*operation++));
    for (auto& [group, operation] : byGroup) *start++ = std::move(operation);
  }

 private:
  bool isSum(const Value& value) const { return !value.isConstant && sumOf_.contains(value.reg()); }

  bool appendTerm(const Operation& term) {
    const Value& addend = term.c();
    const size_t sum = isSum(addend) ? sumOf_.at(addend.reg()) : groupOfSum_.size();
    const Register result = term.results[0];
    const auto owner = sumOf_.find(result);
    if (isSum(term.a()) || isSum(term.b()) || factors_.contains(result) ||
        (owner != sumOf_.end() && owner->second != sum))
      return false;
    for (const Value& factor : {term.a(), term.b()})
      if (!factor.isConstant) factors_.insert(factor.reg());
    if (!addend.isConstant) sumOf_[addend.reg()] = sum;
    sumOf_[result] = sum;
    if (sum == groupOfSum_.size())
      groupOfSum_.emplace_back(1 + numberIn(rows_, term.a()) / kGroupSide,
                               numberIn(columns_, term.b()) / kGroupSide);
    ++termCount_;
    groups_.push_back(groupOfSum_[sum]);
    return true;
  }

  /// For each register that a term writes or adds to, the one sum that it belongs to.
  std::map<Register, size_t> sumOf_;
  std::set<Register> factors_;
  /// The two factors of a sum's first term give its row and its column in the tile.
  Numbering rows_;
  Numbering columns_;
  std::vector<Group> groupOfSum_;
  /// For each operation, the group of its sum, or one before all others if it is no term.
  std::vector<Group> groups_;
  size_t termCount_ = 0;
};

}  // namespace

void groupAccumulations(Kernel& kernel) {
  for (BasicBlock& block : kernel.blocks) {
    // The factors of a run that is cut would go through the register file.
    const bool willBeCut = block.operations.size() > kLongestBlock;
    for (auto next = block.operations.begin(); next != block.operations.end();) {
      const auto start = next;
      AccumulationRun run;
      const auto endsRun = [&](const Operation& operation) {
        return willBeCut && run.hasEnoughTerms() && !analysis::addsProduct(operation);
      };
      while (next != block.operations.end() && !endsRun(*next) && run.append(*next)) ++next;
      run.reorder(start);
    }
  }
}

}  // namespace ocelot::passes
