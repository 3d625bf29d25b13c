#include "ocelot/analysis/shape.h"

namespace ocelot::analysis {
namespace {

using namespace kernel;

constexpr uint64_t kMinusOne = ~uint64_t{0};

/// The pattern of a thread coordinate that holds in every vector of the thread block.
Pattern threadPattern(Input input, const Specialization& specialization) {
  const auto& [block, lanes, isScalar, assumptions] = specialization;
  if (isScalar) return Pattern::uniform(lanes, 32);
  std::optional<Pattern> common;
  for (unsigned first = 0; first < block.volume(); first += lanes) {
    Pattern::Offsets values{};
    for (unsigned lane = 0; lane < lanes; ++lane)
      values[lane] = threadCoordinate(input, block, first + lane);
    const Pattern pattern = Pattern::constant(lanes, 32, values);
    common = common ? common->meet(pattern) : pattern;
  }
  return common.value_or(Pattern::varying(lanes, 32));
}

Shape scaled(const Shape& shape, uint64_t factor) {
  if (!shape.hasIndex()) return {shape.main.times(factor)};
  return Shape::indexed(shape.main.times(factor), shape.scale * factor, shape.isIndexSigned,
                        shape.index);
}

Shape summed(const Shape& a, const Shape& b) {
  if (a.hasIndex() == b.hasIndex()) return {a.plain().plus(b.plain())};
  const Shape& indexed = a.hasIndex() ? a : b;
  return Shape::indexed(a.main.plus(b.main), indexed.scale, indexed.isIndexSigned, indexed.index);
}

Shape resized(const Shape& shape, unsigned bits, bool isSigned) {
  const Pattern& main = shape.main;
  if (bits == main.bits()) return shape;
  if (bits < main.bits()) {
    if (!shape.hasIndex()) return {main.truncated(bits)};
    return {main.truncated(bits).plus(shape.index.truncated(bits).times(shape.scale))};
  }
  const Pattern exact = main.extended(bits, isSigned);
  if (main.bits() != 32 || (!exact.isVarying() && exact.groupSize() == main.groupSize()))
    return {exact};
  return Shape::indexed(Pattern::uniform(main.lanes(), bits), 1, isSigned, main);
}

class TransferFunction {
 public:
  TransferFunction(const Operation& operation, std::span<const Shape> sources, unsigned bits,
                   const Specialization& specialization)
      : operation_(operation), sources_(sources), bits_(bits), specialization_(specialization) {}

  Shape result() const {
    switch (operation_.opcode()) {
    case Opcode::ReadSpecial: return {input(Input(operation_.input().payload))};
    case Opcode::Mov: return sources_[0];
    case Opcode::Selp:
      return shapeOf(OperandName::Predicate).isUniform() ? Shape{plain(0).meet(plain(1))}
                                                         : stepwise();
    case Opcode::Ld: return stepwise();
    case Opcode::ReadClock:
    case Opcode::ReadFirstLane:
    case Opcode::AllLanes:
    case Opcode::ToolFootprint:
    case Opcode::ToolConflicts:
    case Opcode::Activemask: return uniformIf(true);
    case Opcode::Redux:
    case Opcode::Vote: return uniformIf(shapeOf(OperandName::MemberMask).isUniform());
    case Opcode::Shfl: return uniformIf(isBroadcast());
    case Opcode::MbarrierTest:
    case Opcode::MbarrierTry:
      return uniformIf(shapeOf(OperandName::Address).isUniform() &&
                       shapeOf(OperandName::State).isUniform());
    default: break;
    }
    if (!operation_.isPure()) return uniformIf(false);
    const bool isPlainInteger = std::ranges::all_of(operation_.mnemonic.types(), ptx::isInteger) &&
                                !operation_.has(Modifier::Sat);
    return isPlainInteger ? integerResult() : stepwise();
  }

 private:
  const Shape& shapeOf(OperandName name) const { return sources_[operation_.indexOf(name)]; }
  Pattern plain(size_t source) const { return sources_[source].plain(); }
  Shape stepped(unsigned groupSize, unsigned alignment = 0) const {
    return {Pattern::stepped(specialization_.lanes, bits_, groupSize, alignment)};
  }
  Shape uniformIf(bool holds) const {
    return stepped(holds || specialization_.isScalar ? specialization_.lanes : 1);
  }

  /// Holds for any pure function: the result is equal in lanes in which all sources are equal.
  Shape stepwise(unsigned alignment = 0) const {
    unsigned size = specialization_.lanes;
    for (const Shape& source : sources_) size = std::min(size, source.plain().stepSize());
    return stepped(size, alignment);
  }

  Pattern input(Input which) const {
    if (which <= Input::ThreadIndex) return threadPattern(which, specialization_);
    if (which > Input::BlockSizeZ) return Pattern::uniform(specialization_.lanes, bits_);
    return Pattern::constant(specialization_.lanes, bits_,
                             specialization_.block[unsigned(which) - unsigned(Input::BlockSizeX)]);
  }

  bool isBroadcast() const {
    return operation_.has(Modifier::Idx) && shapeOf(OperandName::B).isUniform() &&
           shapeOf(OperandName::C).plain().knownValue() == kWarpSize - 1;
  }

  Shape integerResult() const {
    const bool isSigned = ptx::isSigned(operation_.type());
    switch (operation_.opcode()) {
    case Opcode::Add: return summed(sources_[0], sources_[1]);
    case Opcode::Sub: return summed(sources_[0], scaled(sources_[1], kMinusOne));
    case Opcode::Neg: return scaled(sources_[0], kMinusOne);
    case Opcode::Not:
      return {plain(0).times(kMinusOne).plus(
          Pattern::constant(specialization_.lanes, bits_, kMinusOne))};
    case Opcode::Mul: return product();
    case Opcode::Cvt: return resized(sources_[0], bits_, ptx::isSigned(operation_.type(1)));
    case Opcode::And: return {plain(0).masked(plain(1))};
    case Opcode::Or:
      return {plain(0).bitwise(plain(1), [](uint64_t a, uint64_t b) { return a | b; })};
    case Opcode::Xor:
      return {plain(0).bitwise(plain(1), [](uint64_t a, uint64_t b) { return a ^ b; })};
    case Opcode::Setp: return comparison();
    case Opcode::Shl:
      if (const auto distance = plain(1).knownValue(); distance && *distance < bits_)
        return scaled(sources_[0], uint64_t{1} << *distance);
      return stepwise();
    case Opcode::Shr:
      if (const auto distance = plain(1).knownValue())
        return {plain(0).shiftedRight(unsigned(*distance), isSigned)};
      return stepwise();
    default: return stepwise();
    }
  }

  Shape product() const {
    if (operation_.has(Modifier::Hi)) return stepwise();
    const bool isSigned = ptx::isSigned(operation_.type());
    for (const size_t side : {1U, 0U})
      if (const auto factor = plain(side).knownValue())
        return scaled(resized(sources_[1 - side], bits_, isSigned),
                      uint64_t(extend(*factor, ptx::bitsOf(operation_.type()), isSigned)));
    return stepwise(plain(0).trailingZeros() + plain(1).trailingZeros());
  }

  Shape comparison() const {
    switch (operation_.mnemonic.comparison()) {
    case Modifier::Lt:
    case Modifier::Ge: return stepped(plain(0).comparisonStep(plain(1), false));
    case Modifier::Le:
    case Modifier::Gt: return stepped(plain(0).comparisonStep(plain(1), true));
    default: return stepwise();
    }
  }

  const Operation& operation_;
  std::span<const Shape> sources_;
  unsigned bits_;
  const Specialization& specialization_;
};

}  // namespace

Shape Shape::indexed(const Pattern& main, uint64_t scale, bool isSigned, const Pattern& index) {
  if (main.isVarying() || scale == 0) return {Pattern::varying(main.lanes(), main.bits())};
  return {main.withoutAlignment(), scale, isSigned, index.withoutAlignment()};
}

Shape Shape::meet(const Shape& other) const {
  if (!hasIndex() || scale != other.scale || isIndexSigned != other.isIndexSigned)
    return {plain().meet(other.plain())};
  return indexed(main.meet(other.main), scale, isIndexSigned, index.meet(other.index));
}

uint32_t threadCoordinate(Input input, Dim3 block, unsigned thread) {
  if (input == Input::ThreadIndex) return thread;
  if (block.z == 1) (block.y == 1 ? block.x : block.y) = ~0U;
  return block.pointAt(thread)[unsigned(input)];
}

Shape resultShape(const Operation& operation, std::span<const Shape> sources, unsigned resultBits,
                  const Specialization& specialization) {
  return TransferFunction(operation, sources, resultBits, specialization).result();
}

}  // namespace ocelot::analysis
