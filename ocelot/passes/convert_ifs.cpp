#include "ocelot/passes/convert_ifs.h"

#include <map>
#include <ranges>

#include "ocelot/analysis/liveness.h"
#include "ocelot/passes/simplify_control_flow.h"

namespace ocelot::passes {
namespace {

using namespace kernel;

/// On both sides together, not counting copies.
constexpr size_t kMaxSpeculated = 6;
constexpr size_t kMaxSelects = 6;
constexpr unsigned kMaxIfNesting = 3;

bool isCheapToSpeculate(const Operation& operation) {
  using enum Opcode;
  constexpr std::array kCheap{Mov, Add, Sub, Mul, Fma, Neg, Abs,  Min,  Max,
                              And, Or,  Xor, Not, Shl, Shr, Selp, Setp, Copysign};
  return std::ranges::count(kCheap, operation.opcode()) != 0 &&
         !operation.mnemonic.hasAny({Modifier::Rz, Modifier::Rm, Modifier::Rp, Modifier::Hi});
}

class IfConverter {
 public:
  explicit IfConverter(Kernel& kernel)
      : kernel_(kernel), edges_(analysis::countPredecessors(kernel)) {}

  bool run() {
    bool changed = false;
    for (BasicBlock& block : kernel_.blocks) changed |= block.isBranch() && convert(block);
    return changed;
  }

 private:
  /// The new register of each old one that a side writes.
  using Renaming = std::map<Register, Register>;

  /// Where lanes that take an edge arrive, after the side that they could all run.
  BlockId pastSide(BlockId target) const {
    if (target == kExit || edges_[target] != 1) return target;
    const BasicBlock& side = kernel_.blocks[target];
    return !side.isBranch() && std::ranges::all_of(side.operations, isCheapToSpeculate) ? side.next
                                                                                        : target;
  }

  std::span<const Operation> sideAt(BlockId target, BlockId join) const {
    return target == join ? std::span<const Operation>() : kernel_.blocks[target].operations;
  }

  Renaming speculate(std::span<const Operation> side, BasicBlock& block) {
    Renaming renamed;
    for (Operation operation : side) {
      for (Value& source : operation.sources)
        if (!source.isConstant) source = valueOf(source.reg(), renamed);
      Register& result = operation.results[0];
      const Register fresh = kernel_.newRegister(kernel_.registerBits[result]);
      renamed[std::exchange(result, fresh)] = fresh;
      block.operations.push_back(std::move(operation));
    }
    return renamed;
  }

  Value valueOf(Register reg, const Renaming& renamed) const {
    const auto found = renamed.find(reg);
    return kernel_.value(found != renamed.end() ? found->second : reg);
  }

  bool convert(BasicBlock& block) {
    const BlockId join = pastSide(block.taken);
    if (join == kExit || join != pastSide(block.next)) return false;
    if (!liveness_) liveness_.emplace(kernel_);
    const std::array sides{sideAt(block.taken, join), sideAt(block.next, join)};
    std::map<Register, uint32_t> merged;  // With the origin of a writer
    size_t cost = 0;
    for (const Operation& operation : sides | std::views::join) {
      cost += size_t(operation.opcode() != Opcode::Mov);
      const Register result = operation.results[0];
      if (!liveness_->isLive(result, join)) continue;
      // A select would hide the shape of an address.
      const unsigned bits = kernel_.registerBits[result];
      if (bits == 1 || (bits == 64 && !isFloat(operation.type()))) return false;
      merged[result] = operation.origin;
    }
    if (cost > kMaxSpeculated || merged.size() > kMaxSelects) return false;
    const Renaming ifTaken = speculate(sides[0], block);
    const Renaming otherwise = speculate(sides[1], block);
    for (const auto& [reg, origin] : merged)
      block.operations.push_back(
          {.mnemonic = {Opcode::Selp, plainType(kernel_.registerBits[reg])},
           .results = {reg},
           .sources = {valueOf(reg, ifTaken), valueOf(reg, otherwise), block.condition},
           .origin = origin});
    block.jumpTo(join);
    // The block now has new registers, of which `liveness_` knows nothing.
    edges_[size_t(&block - kernel_.blocks.data())] = 0;
    return true;
  }

  Kernel& kernel_;
  std::vector<unsigned> edges_;
  std::optional<analysis::Liveness> liveness_;
};

}  // namespace

void convertIfs(Kernel& kernel) {
  for (unsigned depth = 0; depth < kMaxIfNesting && IfConverter(kernel).run(); ++depth)
    simplifyControlFlow(kernel);
}

}  // namespace ocelot::passes
