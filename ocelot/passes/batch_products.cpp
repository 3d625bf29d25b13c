#include "ocelot/passes/batch_products.h"

#include <map>

#include "ocelot/analysis/predecessors.h"
#include "ocelot/analysis/use_counts.h"
#include "ocelot/ptx/matrix_shape.h"

namespace ocelot::passes {
namespace {

using namespace kernel;

/// Independent products of one form.
using Batch = std::vector<Operation>;

/// The sources of a product are its factors, C and the member mask. C is as long as D.
std::span<const Value> factorsOf(const Operation& product) {
  return std::span(product.sources).first(product.sources.size() - product.results.size() - 1);
}

std::span<const Value> sumsOf(const Operation& product) {
  return std::span(product.sources).subspan(factorsOf(product).size(), product.results.size());
}

/// Whether each result is either new, or the register of C in the same position.
bool accumulatesInPlace(const Operation& product) {
  const size_t count = product.results.size();
  if (product.sources.size() <= count) return false;
  const std::span c = sumsOf(product);
  for (size_t index = 0; index < count; ++index) {
    const auto written = std::ranges::find(product.results, c[index].reg());
    if (!c[index].isConstant && written != product.results.end() &&
        size_t(written - product.results.begin()) != index)
      return false;
  }
  return true;
}

bool isBatchable(const Operation& operation) {
  using enum Modifier;
  if (operation.opcode() != Opcode::Mma && operation.opcode() != Opcode::WmmaMma) return false;
  const std::span<const Type> types = operation.mnemonic.types();
  return types.front() == types.back() && types[1] != Type::F64 && types[1] != Type::B1 &&
         !operation.mnemonic.hasAny({Sp, SpOrderedMetadata, BlockScale, M8n8k4}) &&
         (types[0] == Type::S32 || !operation.has(Satfinite)) && accumulatesInPlace(operation);
}

/// Whether any of the values is a result of the product.
bool areWrittenBy(const Operation& product, std::span<const Value> values) {
  return std::ranges::any_of(values, [&](const Value& value) {
    return !value.isConstant && std::ranges::count(product.results, value.reg()) != 0;
  });
}

/// Whether `second` adds to the results of `first`, which nothing else needs.
bool continues(const Operation& second, const Operation& first,
               const std::vector<analysis::UseCount>& uses) {
  for (size_t index = 0; index < first.results.size(); ++index) {
    const Register sum = first.results[index];
    const Value& c = sumsOf(second)[index];
    if (c.isConstant || c.reg() != sum || (second.results[index] != sum && uses[sum].reads > 1))
      return false;
  }
  return true;
}

/// One batch with the effect of two, if each product of the second continues one of the first. Sums
/// that saturate, or are rounded to f16, must do so after each product.
std::optional<Batch> chain(const Batch& first, const Batch& second,
                           const std::vector<analysis::UseCount>& uses) {
  const ptx::Mnemonic& form = first[0].mnemonic;
  if (first.size() != second.size() || form != second[0].mnemonic || form.type() == Type::F16 ||
      form.has(Modifier::Satfinite) ||
      factorsOf(first[0]).size() >= ptx::kMaxChainLength * factorsOf(second[0]).size())
    return std::nullopt;
  Batch chains;
  for (const Operation& product : second) {
    const auto start = std::ranges::find_if(
        first, [&](const Operation& other) { return continues(product, other, uses); });
    const auto interferes = [&](const Operation& other) {
      return areWrittenBy(other, factorsOf(product)) ||
             (&other != &*start && areWrittenBy(product, other.sources));
    };
    if (start == first.end() || std::ranges::any_of(first, interferes)) return std::nullopt;
    Operation& joined = chains.emplace_back(*start);
    joined.results = product.results;
    joined.sources.insert(joined.sources.begin() + std::ssize(factorsOf(*start)),
                          factorsOf(product).begin(), factorsOf(product).end());
    if (!accumulatesInPlace(joined)) return std::nullopt;
  }
  return chains;
}

Operation concatenate(const Batch& batch) {
  Operation all = batch[0];
  for (const Operation& product : std::span(batch).subspan(1)) {
    std::ranges::copy(product.results, std::back_inserter(all.results));
    std::ranges::copy(product.sources, std::back_inserter(all.sources));
  }
  return all;
}

/// Products that can all move down to the last of them. Each is the first operation of its block.
class ProductRun {
 public:
  explicit ProductRun(Kernel& kernel) : kernel_(kernel) {}

  void add(BlockId block) {
    const Operation& product = kernel_.blocks[block].operations[0];
    size_t level = 1;
    for (const Value& source : product.sources)
      if (!source.isConstant) level = std::max(level, uses_[source.reg()].writtenAt + 1);
    for (const Register reg : product.results)
      level = std::max({level, uses_[reg].writtenAt + 1, uses_[reg].readAt + 1});
    for (const Value& source : product.sources)
      if (!source.isConstant)
        uses_[source.reg()].readAt = std::max(uses_[source.reg()].readAt, level);
    for (const Register reg : product.results) uses_[reg].writtenAt = level;
    blocksByLevel_.emplace(level, block);
    last_ = block;
  }

  /// Whether the products cannot move down past the operation.
  bool conflictsWith(const Operation& operation) const {
    const auto isWritten = [this](const Value& value) {
      const auto use = value.isConstant ? uses_.end() : uses_.find(value.reg());
      return use != uses_.end() && use->second.writtenAt != 0;
    };
    return operation.opcode() == Opcode::Bar || std::ranges::any_of(operation.sources, isWritten) ||
           std::ranges::any_of(operation.results,
                               [this](Register reg) { return uses_.contains(reg); });
  }

  /// Ends the run, and returns its batches in order if any has several products.
  std::vector<Operation> takeBatches() {
    std::vector<Batch> levels;
    size_t previousLevel = 0;
    for (const auto& [level, block] : blocksByLevel_) {
      const Operation& product = kernel_.blocks[block].operations[0];
      if (std::exchange(previousLevel, level) != level ||
          levels.back()[0].mnemonic != product.mnemonic)
        levels.emplace_back();
      levels.back().push_back(product);
    }
    std::vector<Operation> batches;
    for (size_t index = 0; index < levels.size(); ++index) {
      if (counts_.empty()) counts_ = analysis::countUses(kernel_);
      if (auto chains = index + 1 < levels.size() ? chain(levels[index], levels[index + 1], counts_)
                                                  : std::nullopt) {
        levels[index + 1] = std::move(*chains);
      } else {
        batches.push_back(concatenate(levels[index]));
      }
    }
    if (batches.size() == blocksByLevel_.size()) batches.clear();
    if (!batches.empty())
      for (const auto& [level, block] : blocksByLevel_) emptied.push_back(block);
    blocksByLevel_.clear();
    uses_.clear();
    return batches;
  }

  BlockId last() const { return last_; }

  /// The blocks whose first operations have gone into batches.
  std::vector<BlockId> emptied;

 private:
  /// The latest levels at which a register is used, or 0. A batch has products of one level.
  struct Use {
    size_t readAt = 0;
    size_t writtenAt = 0;
  };

  Kernel& kernel_;
  std::vector<analysis::UseCount> counts_;  ///< Empty until the first product
  std::map<Register, Use> uses_;
  std::multimap<size_t, BlockId> blocksByLevel_;
  BlockId last_ = kExit;
};

/// Puts each batch at the start of a basic block, of which the first is `id`.
void insertBefore(Kernel& kernel, BlockId id, std::vector<Operation> batches) {
  BasicBlock rest = std::move(kernel.blocks[id]);
  for (Operation& batch : batches) {
    const auto next = BlockId(kernel.blocks.size());
    kernel.blocks[id] = {.operations = {std::move(batch)}, .next = next};
    kernel.blocks.emplace_back();
    id = next;
  }
  kernel.blocks[id] = std::move(rest);
}

}  // namespace

void batchProducts(Kernel& kernel) {
  if (kernel.exactCapability != 0) return;
  const std::vector<unsigned> predecessors = analysis::countPredecessors(kernel);
  const auto fallsInto = [&](const BasicBlock& block) {
    return !block.isBranch() && block.next != kExit && predecessors[block.next] == 1 ? block.next
                                                                                     : kExit;
  };
  std::vector<bool> startsRun(kernel.blocks.size(), true);
  for (const BasicBlock& block : kernel.blocks)
    if (fallsInto(block) != kExit) startsRun[block.next] = false;

  ProductRun run(kernel);
  std::map<BlockId, std::vector<Operation>> batchesAt;
  const auto endRun = [&] {
    if (auto batches = run.takeBatches(); !batches.empty())
      batchesAt.emplace(run.last(), std::move(batches));
  };
  for (BlockId start = 0; start < kernel.blocks.size(); ++start) {
    if (!startsRun[start] || predecessors[start] == 0) continue;
    for (BlockId id = start; id != kExit; id = fallsInto(kernel.blocks[id])) {
      for (const Operation& operation : kernel.blocks[id].operations) {
        if (isBatchable(operation)) {
          run.add(id);
        } else if (run.conflictsWith(operation)) {
          endRun();
        }
      }
    }
    endRun();
  }
  for (const BlockId id : run.emptied)
    kernel.blocks[id].operations.erase(kernel.blocks[id].operations.begin());
  for (auto& [id, batches] : batchesAt) insertBefore(kernel, id, std::move(batches));
}

}  // namespace ocelot::passes
