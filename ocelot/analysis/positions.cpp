#include "ocelot/analysis/positions.h"

#include <map>

#include "ocelot/analysis/intervals.h"
#include "ocelot/analysis/use_counts.h"

namespace ocelot::analysis {
namespace {

using namespace kernel;

/// How a value depends on the indices other than through the position.
struct IndexTerms {
  /// For each axis, the coefficient of `blockIdx` less `blockDim` times that of `threadIdx`.
  std::array<uint64_t, 3> excess{};
  /// Whether it is no more than an index, or `blockIdx * blockDim`, so that widening it is exact.
  bool isSmall = false;

  bool isOrdinary() const { return excess == decltype(excess){}; }
};

class PositionProof {
 public:
  PositionProof(const Kernel& kernel, Dim3 block)
      : kernel_(kernel), block_(block), uses_(countUses(kernel)), terms_(uses_.size()) {}

  bool run() {
    const auto accepts = [this](const Operation& operation) { return visit(operation); };
    return std::ranges::all_of(kernel_.blocks, [&](const BasicBlock& block) {
      return std::ranges::all_of(block.operations, accepts);
    });
  }

 private:
  IndexTerms termsOf(const Value& value) const {
    return value.isConstant ? IndexTerms{} : terms_[value.reg()];
  }

  std::optional<uint64_t> constantIn(const Value& value) const {
    if (value.isConstant) return value.payload;
    const auto found = blockSizes_.find(value.reg());
    return found != blockSizes_.end() ? std::optional(found->second) : std::nullopt;
  }

  // A register with one writer is written before any basic block that reads it, so one pass does.
  bool visit(const Operation& operation) {
    const auto isOrdinary = [this](const Value& source) { return termsOf(source).isOrdinary(); };
    const bool readsInput = operation.opcode() == Opcode::ReadSpecial;
    if (!readsInput && std::ranges::all_of(operation.sources, isOrdinary)) {
      if (operation.opcode() == Opcode::Cvt && hasIntervalRule(operation) &&
          bitsOf(operation.type()) >= 32 && !operation.a().isConstant &&
          uses_[operation.results[0]].writes == 1)
        if (const auto size = constantIn(operation.a())) blockSizes_[operation.results[0]] = *size;
      return true;
    }
    std::optional<IndexTerms> terms =
        readsInput ? termsOfInput(operation) : termsOfResult(operation);
    if (!terms) return false;
    const Register result = operation.results[0];
    for (uint64_t& each : terms->excess) each &= lowBits(kernel_.registerBits[result]);
    terms_[result] = *terms;
    return terms->isOrdinary() || uses_[result].writes == 1;
  }

  IndexTerms termsOfInput(const Operation& read) {
    const auto input = Input(read.input().payload);
    IndexTerms terms{.isSmall = true};
    for (unsigned axis = 0; axis < 3; ++axis) {
      if (block_[axis] != 1) {
        if (input == alongAxis(Input::BlockX, axis)) terms.excess[axis] = 1;
        if (input == alongAxis(Input::ThreadX, axis)) terms.excess[axis] = -uint64_t{block_[axis]};
      }
      if (input == alongAxis(Input::BlockSizeX, axis) && uses_[read.results[0]].writes == 1)
        blockSizes_[read.results[0]] = block_[axis];
    }
    return terms;
  }

  static std::optional<IndexTerms> widened(IndexTerms terms, unsigned from, unsigned to) {
    if (to <= from) return to >= 32 ? std::optional(terms) : std::nullopt;
    if (!terms.isSmall) return std::nullopt;
    for (uint64_t& each : terms.excess) each = uint64_t(signExtend(each, from));
    return terms;
  }

  IndexTerms times(IndexTerms terms, uint64_t factor) const {
    bool staysSmall = terms.isSmall;
    for (unsigned axis = 0; axis < 3; ++axis) {
      staysSmall &= terms.excess[axis] == 0 || (terms.excess[axis] == 1 && factor == block_[axis]);
      terms.excess[axis] *= factor;
    }
    return {terms.excess, staysSmall};
  }

  std::optional<IndexTerms> termsOfProduct(const Operation& product, unsigned bits) const {
    const bool isFactorSecond = constantIn(product.b()).has_value();
    const auto factor = constantIn(isFactorSecond ? product.b() : product.a());
    const Value& other = isFactorSecond ? product.a() : product.b();
    const auto terms = widened(termsOf(other), other.bits, bits);
    if (!factor || !terms || product.has(Modifier::Hi)) return std::nullopt;
    return times(*terms, uint64_t(extend(*factor, other.bits, isSigned(product.type()))));
  }

  std::optional<IndexTerms> termsOfResult(const Operation& operation) const {
    if (!hasIntervalRule(operation)) return std::nullopt;
    const unsigned bits = kernel_.registerBits[operation.results[0]];
    const IndexTerms a = termsOf(operation.a());
    switch (operation.opcode()) {
    case Opcode::Mov:
    case Opcode::Cvt: return widened(a, operation.a().bits, bits);
    case Opcode::Mul: return termsOfProduct(operation, bits);
    case Opcode::Shl:
      if (!operation.b().isConstant || operation.b().payload >= bits) return std::nullopt;
      return times(a, uint64_t{1} << operation.b().payload);
    case Opcode::Add:
    case Opcode::Sub: {
      IndexTerms sum = times(termsOf(operation.b()), operation.opcode() == Opcode::Add ? 1 : ~0ULL);
      std::ranges::transform(sum.excess, a.excess, sum.excess.begin(), std::plus());
      return IndexTerms{sum.excess};
    }
    default: return std::nullopt;
    }
  }

  const Kernel& kernel_;
  Dim3 block_;
  std::vector<UseCount> uses_;
  std::vector<IndexTerms> terms_;
  std::map<Register, uint64_t> blockSizes_;  ///< The registers that hold a `blockDim`
};

}  // namespace

bool dependsOnlyOnPosition(const Kernel& kernel, Dim3 block) {
  return PositionProof(kernel, block).run();
}

}  // namespace ocelot::analysis
