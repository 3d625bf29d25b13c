#include "instrument/estimate/instruction_costs.h"

#include "ocelot/kernel/geometry.h"

namespace ocelot::instrument {
namespace {

class CostModel {
 public:
  CostModel(const Site& site, const GpuRates& gpu)
      : site_(site), mnemonic_(site.instruction->mnemonic), gpu_(gpu) {}

  InstructionCost run(double tensorCoreOperations) {
    const auto is = [&](Class wanted) { return overlap(site_.traits.classes, wanted); };
    if (tensorCoreOperations != 0) {
      addProduct(tensorCoreOperations);
    } else if (!site_.traits.accesses.empty()) {
      addAccess(site_.traits.accesses.front());
    } else if (is(Class::Arithmetic) && overlap(site_.traits.types, tool::Type::Float)) {
      addFloatArithmetic();
    } else if (is(Class::Arithmetic | Class::Logic | Class::Comparison)) {
      addIntegerArithmetic();
    } else if (is(Class::Conversion)) {
      addConversion();
    } else if (is(Class::Collective)) {
      add(mnemonic_.opcode() == ptx::Opcode::Shfl ? Unit::LoadStore : Unit::Integer, 1);
    } else if (is(Class::Branch | Class::Call | Class::Return | Class::Barrier) ||
               (is(Class::Move) && readsThreadPosition())) {
      add(Unit::Control, 1);
    }
    return cost_;
  }

 private:
  double latencyOf(Unit unit) const {
    switch (unit) {
    case Unit::Double: return gpu_.hasFastDoubles() ? 8 : 45;
    case Unit::Special: return latency::kSpecial;
    case Unit::LoadStore: return latency::kShared;
    case Unit::Control: return latency::kBranch;
    default: return latency::kArithmetic;
    }
  }

  /// Of a sequence of instructions, every other one is taken to wait for the one before.
  void add(Unit unit, double count) {
    cost_.work[size_t(unit)] += count;
    cost_.issues += count;
    cost_.latency += latencyOf(unit) * std::min(count, (count + 1) / 2);
  }

  bool isWide() const { return bitsOf(mnemonic_.type()) == 64; }
  bool hasConstantOperand() const { return site_.instruction->operands.back().isConstant(); }

  bool readsThreadPosition() const {
    const ptx::Operand& source = site_.instruction->operands.back();
    return source.kind == ptx::Operand::Kind::Special &&
           source.special().family != ptx::Special::Ntid &&
           source.special().family != ptx::Special::Nctaid;
  }

  unsigned bitsOfFactors() const {
    using enum ptx::Modifier;
    if (mnemonic_.types().size() > 2) return bitsOf(mnemonic_.types()[1]);
    if (mnemonic_.hasAny({KindMxf4, KindMxf4nvf4})) return 4;
    if (mnemonic_.hasAny({KindI8, KindF8f6f4, KindMxf8f6f4})) return 8;
    return mnemonic_.has(KindTf32) ? 32 : 16;
  }

  /// A tensor core's rate halves each time that the elements' width doubles.
  void addProduct(double denseOperations) {
    const double bits = bitsOfFactors();
    const double operations = denseOperations / (mnemonic_.has(ptx::Modifier::Sp) ? 2 : 1);
    const double doubleRate = gpu_.hasFastDoubles() ? 4.0 * gpu_.floatLanes() / 2 : 4;
    const double rate = bits == 64 ? doubleRate : gpu_.model.tensorFlopsPerClock * 16 / bits;
    cost_.work[size_t(Unit::Tensor)] = operations / rate;
    cost_.issues = mnemonic_.opcode() == ptx::Opcode::Tcgen05Mma
                       ? 1
                       : std::max(1.0, operations * bits / 16 / 4096);
    cost_.latency = latency::kTensor;
  }

  /// A parameter or a constant at a known address becomes an operand.
  void addAccess(const MemoryAccess& access) {
    if (access.spaces == Space::Parameter) return;
    if (access.spaces == Space::Constant) {
      if (access.address->elements[0].kind == ptx::Operand::Kind::Register) add(Unit::Integer, 1);
      return;
    }
    if (access.spaces == Space::Shared && access.bytes != 0 && site_.mergedBytes == 0) {
      cost_.latency = latency::kShared;
      return;
    }
    add(Unit::LoadStore, std::max(1U, access.rows * access.rowBytes / (16 * kWarpSize)));
    if (access.spaces == Space::Texture) cost_.latency = 3 * latency::kL1;
  }

  void addFloatArithmetic() {
    using enum ptx::Opcode;
    const Unit unit = mnemonic_.type() == ptx::Type::F64 ? Unit::Double : Unit::Float;
    const bool isApproximate = mnemonic_.hasAny({ptx::Modifier::Approx, ptx::Modifier::Full});
    switch (mnemonic_.opcode()) {
    case Abs:
    case Neg: return;  // They become modifiers of operands
    case Min:
    case Max: return add(unit == Unit::Double ? unit : Unit::Integer, 1);
    case Div:
    case Rcp:
    case Sqrt:
    case Rsqrt:
    case Sin:
    case Cos:
    case Lg2:
    case Ex2:
    case Tanh:
      add(Unit::Special, 1);
      return add(unit, isApproximate && unit == Unit::Float ? 1 : 8);
    default: return add(unit, 1);
    }
  }

  void addIntegerArithmetic() {
    using enum ptx::Opcode;
    const double words = isWide() ? 2 : 1;
    if (mnemonic_.type() == ptx::Type::Pred)
      return add(Unit::Integer, 0.5);  // Often part of a `setp`
    switch (mnemonic_.opcode()) {
    case Div:
    case Rem:
      if (hasConstantOperand()) return add(Unit::Integer, 4 * words);
      add(Unit::Special, 2);
      return add(Unit::Integer, 14 * words);
    case Mul:
    case Mad:
      // The float unit multiplies integers, and `mul.wide` takes in the addition of an address.
      return add(Unit::Float, words * words);
    case Add: return add(Unit::Integer, 1);
    case Shl: return add(Unit::Integer, hasConstantOperand() ? 0.5 * words : words);
    case Popc:
    case Clz:
    case Bfind:
    case Brev: return add(Unit::Special, words);
    case Set:
    case Setp:
      return mnemonic_.types().back() == ptx::Type::F64 ? add(Unit::Double, 1)
                                                        : add(Unit::Integer, words);
    default: return add(Unit::Integer, words);
    }
  }

  void addConversion() {
    const auto types = mnemonic_.types();
    if (mnemonic_.opcode() == ptx::Opcode::Cvta) return;
    if (std::ranges::all_of(types, ptx::isInteger))
      return add(Unit::Integer, isSigned(types.back()) ? 0.5 : 0.25);
    if (std::ranges::count(types, ptx::Type::F64) != 0)
      return add(gpu_.hasFastDoubles() ? Unit::Special : Unit::Double, 1);
    add(std::ranges::any_of(types, ptx::isInteger) ? Unit::Special : Unit::Integer, 1);
  }

  const Site& site_;
  const ptx::Mnemonic& mnemonic_;
  const GpuRates& gpu_;
  InstructionCost cost_;
};

}  // namespace

InstructionCost costOf(const Site& site, double tensorCoreOperations, const GpuRates& gpu) {
  return CostModel(site, gpu).run(tensorCoreOperations);
}

}  // namespace ocelot::instrument
