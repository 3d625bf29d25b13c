#include "ocelot/passes/sampler_formulas.h"

#include "ocelot/passes/emission.h"
#include "ocelot/passes/float_conversions.h"

namespace ocelot::passes {
namespace {

using namespace kernel;
using Expressions = std::vector<Expression>;

constexpr unsigned kWeightBits = 8;
constexpr float kWeightSteps = 1 << kWeightBits;

Expression real(float value) { return constantOf(32, std::bit_cast<uint32_t>(value)); }
Expression toReal(const Expression& integer) { return convert(integer, Type::F32, Type::S32); }
Expression plus(const Expression& a, const Expression& b) {
  return floatArithmetic(Opcode::Add, a, b);
}
Expression minus(const Expression& a, const Expression& b) {
  return floatArithmetic(Opcode::Sub, a, b);
}
Expression times(const Expression& a, const Expression& b) {
  return floatArithmetic(Opcode::Mul, a, b);
}
Expression truncated(const Expression& value) {
  Mnemonic conversion(Opcode::Cvt, Type::S32, {Modifier::Rzi});
  conversion.add(Type::F32);
  return {conversion, {value}};
}

bool isIndexed(const Operation& fetch) { return fetch.type(1) == Type::S32; }

bool isFiltered(const Operation& operation, const SamplerKind& kind) {
  return operation.opcode() == Opcode::Tex && kind.isLinear && kind.readsFloats &&
         !isIndexed(operation);
}

class SamplerBuilder {
 public:
  SamplerBuilder(Kernel& kernel, const Operation& operation, const SamplerKind& kind,
                 uint32_t viewOffset)
      : kernel_(kernel),
        operation_(operation),
        kind_(kind),
        viewOffset_(viewOffset),
        parameters_(Emission(kernel, code_, operation.origin).read(Input::ParameterBase)),
        isInterior_(compare(Modifier::Eq, Expression(operation.handle()),
                            field(offsetof(ImageView, handle), 64))) {}

  InlineSampler build() && {
    const bool isSurface = kind_.object == ImageKind::Surface;
    const Expression index = isSurface ? locateInSurface() : locateInTexture();
    InlineSampler sampler{.test{}, .isInterior = emit(isInterior_), .interior{}};
    sampler.test = std::exchange(code_, {});
    Values results;
    for (const Expression& result : isSurface ? describeAccess(index) : fetch(index))
      results.push_back(emit(result));
    for (size_t each = 0; each < operation_.results.size(); ++each)
      code_.push_back(copyOperation(operation_.results[each], results[each], operation_.origin));
    sampler.interior = std::move(code_);
    return sampler;
  }

 private:
  Value emit(const Expression& formula) { return formula.emit(kernel_, operation_.origin, code_); }

  /// Appends a load, and returns its elements.
  Expressions load(Space space, Value address, size_t offset, unsigned bits, unsigned count = 1) {
    Operation operation{.mnemonic = {Opcode::Ld, plainType(bits)},
                        .results{},
                        .sources = {address},
                        .offset = int64_t(offset),
                        .space = space,
                        .origin = operation_.origin};
    Expressions elements;
    while (elements.size() < count)
      elements.emplace_back(
          kernel_.value(operation.results.emplace_back(kernel_.newRegister(bits))));
    code_.push_back(std::move(operation));
    return elements;
  }

  Expression field(size_t offset, unsigned bits) {
    return load(Space::Param, parameters_, viewOffset_ + offset, bits)[0];
  }
  Expression sizeAlong(unsigned axis) {
    return field(offsetof(ImageView, size) + axis * sizeof(uint32_t), 32);
  }
  /// The distance that `steps` along an axis cover.
  Expression along(unsigned axis, const Expression& steps) {
    if (axis == 0) return steps;
    const Expression pitch = field(offsetof(ImageView, pitch) + (axis - 1) * sizeof(uint32_t), 32);
    return steps.constant() == 1 ? pitch : steps * pitch;
  }

  Expression addressOf(const Expression& index, size_t unit) {
    return field(offsetof(ImageView, data), 64) +
           Expression({Opcode::Mul, Type::S32, {Modifier::Wide}}, {index, constantOf(32, unit)},
                      64);
  }

  /// The comparison is unsigned. For the bits of floats, it thus also fails on negative numbers
  /// and NaNs.
  void requireBelow(const Expression& value, const Expression& end) {
    isInterior_ = isInterior_ & compare(Modifier::Lt, value, end);
  }

  Expression locateInSurface() {
    const uint32_t alignment =
        ~(bytesOf(operation_.type()) * operation_.mnemonic.vectorWidth() - 1);
    Expression index = Expression(operation_.coordinate(0)) & alignment;
    requireBelow(index, sizeAlong(0) & alignment);
    const auto addAxis = [&](unsigned axis, const Value& coordinate) {
      requireBelow(Expression(coordinate), sizeAlong(axis));
      index = index + along(axis, Expression(coordinate));
    };
    for (unsigned axis = 1; axis < kind_.geometry.dimensions; ++axis)
      addAxis(axis, operation_.coordinate(axis));
    if (kind_.geometry.isLayered) addAxis(2, operation_.layer());
    return index;
  }

  /// The results of a SurfaceAddress.
  Expressions describeAccess(const Expression& index) {
    return {addressOf(index, 1), constantOf(1, 1),
            constantOf(1, uint64_t(kind_.format.kind == TexelFormat::Kind::Signed))};
  }

  /// The index of the nearest texel, or of the first corner of the box around the coordinates.
  Expression locateInTexture() {
    Expression index = locateAlong(0);
    for (unsigned axis = 1; axis < kind_.geometry.dimensions; ++axis)
      index = index + along(axis, locateAlong(axis));
    if (!kind_.geometry.isLayered) return index;
    return index + along(2, minimum(Expression(operation_.layer()), sizeAlong(2) - 1));
  }

  Expression locateAlong(unsigned axis) {
    Expression position(operation_.coordinate(axis));
    if (isIndexed(operation_)) {
      requireBelow(position, sizeAlong(axis));
      return position;
    }
    const Expression size = toReal(sizeAlong(axis));
    if (kind_.hasNormalizedCoordinates) position = times(position, size);
    if (operation_.opcode() == Opcode::Tex && !isFiltered(operation_, kind_)) {
      requireBelow(position, size);
      return truncated(position);
    }
    // Rounding to a step must not reach the last texel, which has no neighbour beyond it.
    position = minus(position, real(0.5F));
    requireBelow(position, maximum(minus(size, real(1 + 1 / kWeightSteps)), 0, true));
    const Expression steps = (truncated(times(position, real(2 * kWeightSteps))) + 1) >> 1;
    farWeights_.push_back(times(toReal(steps & lowBits(kWeightBits)), real(1 / kWeightSteps)));
    return steps >> kWeightBits;
  }

  Expression promote(const Expressions& words, unsigned channel) const {
    const unsigned bits = 8 * kind_.format.channelBytes;
    Expression word = resize(words[channel * bits / 32], 32);
    if (bits == 32) return word;
    const bool isSigned = kind_.format.kind == TexelFormat::Kind::Signed;
    Expression value = bitField(word, channel * bits % 32, bits, isSigned);
    if (!kind_.readsFloats) return value;
    if (kind_.format.kind == TexelFormat::Kind::Float)
      return widenToSingle(resize(value, 16), Type::F16);
    const uint64_t largest = lowBits(isSigned ? bits - 1 : bits);
    if (isSigned) value = maximum(value, -largest, true);
    return {{Opcode::Div, Type::F32, {Modifier::Rn}}, {toReal(value), real(float(largest))}};
  }

  /// Loads texels that are adjacent in a row, and returns four channels for each.
  std::vector<Expressions> loadTexels(const Expression& index, unsigned count) {
    const auto bits = unsigned(8 * kind_.format.bytes()) * count;
    const Expressions words = load(Space::Global, emit(addressOf(index, kind_.format.bytes())), 0,
                                   std::min(bits, 32U), std::max(bits / 32, 1U));
    std::vector<Expressions> texels(count, Expressions(4, constantOf(32, 0)));
    const unsigned channels = kind_.format.channels;
    for (unsigned each = 0; each < count * channels; ++each)
      texels[each / channels][each % channels] = promote(words, each);
    return texels;
  }

  /// Bit n of a corner's number chooses the far side along axis n.
  std::vector<Expressions> loadCorners(const Expression& first) {
    Expressions rows{first};
    for (unsigned axis = 1; axis < kind_.geometry.dimensions; ++axis)
      for (size_t row = 0, count = rows.size(); row < count; ++row)
        rows.push_back(rows[row] + along(axis, constantOf(32, 1)));
    std::vector<Expressions> corners;
    for (const Expression& row : rows)
      std::ranges::move(loadTexels(row, 2), std::back_inserter(corners));
    return corners;
  }

  Expressions weightsOfCorners() const {
    Expressions weights;
    for (const Expression& far : farWeights_) {
      const Expressions earlier = std::exchange(weights, {});
      for (const Expression& factor : {minus(real(1), far), far}) {
        if (earlier.empty()) weights.push_back(factor);
        for (const Expression& weight : earlier) weights.push_back(times(weight, factor));
      }
    }
    return weights;
  }

  /// A corner with no weight has no effect, even if it is infinite or NaN.
  Expressions filter(const std::vector<Expressions>& corners) const {
    const Expressions weights = weightsOfCorners();
    Expressions sums = corners[0];
    for (unsigned channel = 0; channel < kind_.format.channels; ++channel) {
      Expression& sum = sums[channel];
      sum = times(weights[0], sum);
      for (size_t corner = 1; corner < corners.size(); ++corner) {
        const Expression next = plus(sum, times(weights[corner], corners[corner][channel]));
        sum = kind_.format.kind == TexelFormat::Kind::Float
                  ? select(compare(Modifier::Eq, weights[corner], 0), sum, next)
                  : next;
      }
    }
    return sums;
  }

  Expressions fetch(const Expression& index) {
    if (farWeights_.empty()) return loadTexels(index, 1)[0];
    const std::vector<Expressions> corners = loadCorners(index);
    if (operation_.opcode() == Opcode::Tex) return filter(corners);
    Expressions gathered;
    for (const unsigned corner : kGatheredCorners)
      gathered.push_back(corners[corner][gatheredChannelOf(operation_.mnemonic)]);
    return gathered;
  }

  Kernel& kernel_;
  const Operation& operation_;
  const SamplerKind& kind_;
  uint32_t viewOffset_;
  std::vector<Operation> code_;
  Value parameters_;
  Expression isInterior_;
  Expressions farWeights_;  ///< For each axis, if the fetch reads a box
};

}  // namespace

bool hasSamplerFormulas(const Kernel& kernel, const Operation& operation, const SamplerKind& kind) {
  using enum ImageKind;
  if (TextureGeometry::of(operation.mnemonic) != kind.geometry || kind.geometry.isCube)
    return false;
  if (operation.opcode() == Opcode::SurfaceAddress)
    return kind.object == Surface && !operation.has(Modifier::P);
  const auto isZero = [](const Value& offset) { return offset == Value::constant(0, 32); };
  // The filter would lose subnormal texels in that mode of the CPU.
  const bool needsSubnormals = isFiltered(operation, kind) && kind.format.channelBytes == 4;
  return (kind.object == Image || (kind.object == Buffer && isIndexed(operation))) &&
         (kind.hasOneLevel || !operation.mnemonic.hasAny({Modifier::Level, Modifier::Grad})) &&
         std::ranges::all_of(operation.sourcesNamed(OperandName::TexelOffset), isZero) &&
         !(needsSubnormals && kernel.readsSubnormalsAsZero);
}

InlineSampler buildSampler(Kernel& kernel, const Operation& operation, const SamplerKind& kind,
                           uint32_t viewOffset) {
  return SamplerBuilder(kernel, operation, kind, viewOffset).build();
}

}  // namespace ocelot::passes
