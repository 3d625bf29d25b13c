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
Expression converted(const Expression& value, Type to, Modifier rounding) {
  Mnemonic conversion(Opcode::Cvt, to, {rounding});
  conversion.add(Type::F32);
  return {conversion, {value}};
}
Expression truncated(const Expression& value) { return converted(value, Type::S32, Modifier::Rzi); }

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
        isCovered_(compare(Modifier::Eq, Expression(operation.handle()),
                           field(offsetof(ImageView, handle), 64))) {}

  InlineSampler buildForInterior() && {
    const bool isSurface = kind_.object == ImageKind::Surface;
    const Expression index = isSurface ? locateInSurface() : locateInTexture();
    InlineSampler sampler = finishTest();
    return finishBody(std::move(sampler), isSurface ? describeAccess(index) : fetch(index));
  }

  InlineSampler buildForEverywhere() && {
    requireBelow(constantOf(32, 1), sizeAlong(0));  // Texels are loaded in pairs
    InlineSampler sampler = finishTest();
    return finishBody(std::move(sampler), filter(loadCornersAnywhere()));
  }

 private:
  /// The two texels around a coordinate along one axis. Either may lie outside the image.
  struct Span {
    Expression first;
    Expression last;  ///< The highest index in the image

    Expression indexOf(unsigned side) const {
      return maximum(minimum(first + side, last, true), 0, true);
    }
    Expression isOutside(unsigned side) const { return compare(Modifier::Gt, first + side, last); }
  };

  InlineSampler finishTest() {
    const Value isCovered = emit(isCovered_);
    return {std::exchange(code_, {}), isCovered, {}};
  }

  InlineSampler finishBody(InlineSampler sampler, const Expressions& formulas) {
    Values results;
    for (const Expression& result : formulas) results.push_back(emit(result));
    for (size_t each = 0; each < operation_.results.size(); ++each)
      code_.push_back(copyOperation(operation_.results[each], results[each], operation_.origin));
    sampler.body = std::move(code_);
    return sampler;
  }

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
    isCovered_ = isCovered_ & compare(Modifier::Lt, value, end);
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
    return inLayer(index);
  }

  Expression inLayer(const Expression& index) {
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
    return splitOffWeight(position);
  }

  /// Rounds a position that is not negative to a step, records its fraction, and returns the rest.
  Expression splitOffWeight(const Expression& position) {
    const Expression steps = (truncated(times(position, real(2 * kWeightSteps))) + 1) >> 1;
    farWeights_.push_back(times(toReal(steps & lowBits(kWeightBits)), real(1 / kWeightSteps)));
    return steps >> kWeightBits;
  }

  Span spanAlong(unsigned axis) {
    constexpr float kFar = 0x1p30F;
    const Expression size = sizeAlong(axis);
    Expression position(operation_.coordinate(axis));
    if (kind_.hasNormalizedCoordinates) position = times(position, toReal(size));
    const Expression isNan({Opcode::Setp, Type::F32, {Modifier::Nan}}, {position, position}, 1);
    const Expression bounded = (position & 0x80000000) | minimum(position & INT32_MAX, real(kFar));
    position = minus(select(isNan, real(0), bounded), real(0.5F));
    const Expression whole = converted(position, Type::F32, Modifier::Rmi);
    return {truncated(whole) + splitOffWeight(minus(position, whole)), size - 1};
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

  /// Each row's load takes two adjacent texels of the image. Beyond an end of the row, both corners
  /// take the same one of them.
  std::vector<Expressions> loadCornersAnywhere() {
    std::vector<Span> spans;
    spans.reserve(kind_.geometry.dimensions);
    for (unsigned axis = 0; axis < kind_.geometry.dimensions; ++axis)
      spans.push_back(spanAlong(axis));
    const auto& [x, lastX] = spans[0];
    Expressions rows{inLayer(maximum(minimum(x, lastX - 1, true), 0, true))};
    for (unsigned axis = 1; axis < spans.size(); ++axis) {
      const Expressions earlier = std::exchange(rows, {});
      for (const unsigned side : {0U, 1U}) {
        const Expression distance = along(axis, spans[axis].indexOf(side));
        for (const Expression& row : earlier) rows.push_back(row + distance);
      }
    }
    const std::array takesSecond{compare(Modifier::Ge, x, lastX, true),
                                 compare(Modifier::Ge, x, 0, true)};
    std::vector<Expressions> corners;
    for (const Expression& row : rows) {
      const std::vector<Expressions> pair = loadTexels(row, 2);
      for (const Expression& isSecond : takesSecond) {
        Expressions& corner = corners.emplace_back(pair[0]);
        for (unsigned channel = 0; channel < kind_.format.channels; ++channel)
          corner[channel] = select(isSecond, pair[1][channel], pair[0][channel]);
      }
    }
    zeroCornersOutside(spans, corners);
    return corners;
  }

  void zeroCornersOutside(std::span<const Span> spans, std::span<Expressions> corners) const {
    for (unsigned axis = 0; axis < spans.size(); ++axis) {
      if (kind_.outside[axis] != Outside::Zeros) continue;
      const std::array isOutside{spans[axis].isOutside(0), spans[axis].isOutside(1)};
      for (size_t corner = 0; corner < corners.size(); ++corner)
        for (Expression& value : std::span(corners[corner]).first(kind_.format.channels))
          value = select(isOutside[corner >> axis & 1], real(0), value);
    }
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
  Expression isCovered_;
  Expressions farWeights_;  ///< For each axis, if the fetch reads a box
};

}  // namespace

bool hasSamplerFormulas(const Kernel& kernel, const Operation& operation, const SamplerKind& kind,
                        Coverage coverage) {
  using enum ImageKind;
  if (const auto axes = std::span(kind.outside).first(kind.geometry.dimensions);
      coverage == Coverage::Everywhere &&
      (!isFiltered(operation, kind) || std::ranges::count(axes, Outside::Other) != 0))
    return false;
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
                           Coverage coverage, uint32_t viewOffset) {
  SamplerBuilder builder(kernel, operation, kind, viewOffset);
  return coverage == Coverage::Interior ? std::move(builder).buildForInterior()
                                        : std::move(builder).buildForEverywhere();
}

}  // namespace ocelot::passes
