#include "ocelot/analysis/subnormals.h"

#include <cmath>

#include "ocelot/analysis/reachable.h"

namespace ocelot::analysis {
namespace {

using namespace kernel;

bool isDenseProduct(const Operation& operation) {
  using enum Modifier;
  return (operation.opcode() == Opcode::Mma || operation.opcode() == Opcode::WmmaMma) &&
         !operation.mnemonic.hasAny({Sp, SpOrderedMetadata, BlockScale});
}

/// `wmma.mma` names the type of its factors only if that is not f16.
bool isHalfProduct(const Operation& operation) {
  const std::span<const Type> types = operation.mnemonic.types();
  return isDenseProduct(operation) && types.front() == types.back() &&
         (types.size() == 2 || types[1] == Type::F16);
}

/// The sources that decide whether a result is a subnormal f32: it is none unless one of them is.
/// Nothing if it may be subnormal regardless.
std::optional<Values> sourcesOfSubnormals(const Operation& operation) {
  if (const std::span sums = sumsOfHalfProduct(operation); !sums.empty())
    return Values(sums.begin(), sums.end());
  switch (operation.opcode()) {
  case Opcode::Mov:
  case Opcode::Shfl: return Values{operation.a()};
  case Opcode::Selp: return Values{operation.a(), operation.b()};
  case Opcode::And:
    if (operation.b() == Value::constant(0x80000000, 32)) return Values{};
    break;
  default: break;
  }
  if (operation.mnemonic.types().empty() || operation.type() != Type::F32) return std::nullopt;
  switch (operation.opcode()) {
  case Opcode::Abs:
  case Opcode::Neg:
  case Opcode::Min:
  case Opcode::Max:
  case Opcode::Saturate: return operation.sources;
  case Opcode::Add:
    return operation.a() == operation.b() ? std::optional(operation.sources) : std::nullopt;
  case Opcode::Copysign: return Values{operation.b()};
  case Opcode::Cvt:
    if (!isInteger(operation.type(1)) && operation.type(1) != Type::F16 &&
        !operation.mnemonic.hasAny({Modifier::Rni, Modifier::Rzi, Modifier::Rmi, Modifier::Rpi}))
      return std::nullopt;
    [[fallthrough]];
  case Opcode::Sqrt:
  case Opcode::Flush: return Values{};
  default: return std::nullopt;
  }
}

}  // namespace

bool isSubnormalConstant(const Value& value) {
  return value.isConstant &&
         std::fpclassify(std::bit_cast<float>(uint32_t(value.payload))) == FP_SUBNORMAL;
}

std::span<const Value> sumsOfHalfProduct(const Operation& operation) {
  if (!isHalfProduct(operation) || operation.type() != Type::F32) return {};
  return operation.sourcesNamed(OperandName::Fragment).last(operation.results.size());
}

bool needsSubnormals(const Operation& operation) {
  if (operation.isPure()) return operation.has(Modifier::Noftz);
  if (isDenseProduct(operation)) return !isInteger(operation.type()) && !isHalfProduct(operation);
  if (accessesMbarrier(operation.opcode())) return false;
  switch (operation.opcode()) {
  case Opcode::Ld:
  case Opcode::St:
  case Opcode::Fence:
  case Opcode::Mark:
  case Opcode::Fault:
  case Opcode::Bar:
  case Opcode::BarWarp:
  case Opcode::Shfl:
  case Opcode::Vote:
  case Opcode::Match:
  case Opcode::Elect:
  case Opcode::Activemask:
  case Opcode::CpAsync:
  case Opcode::Ldmatrix:
  case Opcode::Stmatrix:
  case Opcode::Movmatrix:
  case Opcode::WmmaLoad:
  case Opcode::WmmaStore:
  case Opcode::ToolUpdate:
  case Opcode::ToolFootprint:
  case Opcode::ToolConflicts: return false;
  case Opcode::Atom:
  case Opcode::Redux: return !isInteger(operation.type());
  default: return true;
  }
}

Subnormals::Subnormals(const Kernel& kernel) {
  std::vector<Register> roots;
  std::vector<std::vector<Register>> heirs(kernel.registerBits.size());
  for (const BasicBlock& block : kernel.blocks) {
    for (const Operation& operation : block.operations) {
      if (operation.results.empty()) continue;
      const std::optional<Values> sources = sourcesOfSubnormals(operation);
      if (!sources || std::ranges::any_of(*sources, isSubnormalConstant)) {
        std::ranges::copy(operation.results, std::back_inserter(roots));
        continue;
      }
      for (const Value& source : *sources)
        if (!source.isConstant)
          std::ranges::copy(operation.results, std::back_inserter(heirs[source.reg()]));
    }
  }
  mayBeSubnormal_ = findReachable(std::move(roots), heirs);
}

bool Subnormals::mayBeIn(const Value& value) const {
  return value.isConstant ? isSubnormalConstant(value) : mayBeSubnormal_[value.reg()];
}

}  // namespace ocelot::analysis
