#include "ocelot/analysis/known_signs.h"

namespace ocelot::analysis {
namespace {

using namespace kernel;

/// Enough for the loops that fill a tile, and a few milliseconds at most.
constexpr IntervalProgram::Limits kLimitsForSigns{.steps = 100'000, .iterations = 32};

bool extractsSign(const Operation& operation) {
  return operation.opcode() == Opcode::Shr && hasIntervalRule(operation) &&
         operation.b() == Value::constant(operation.a().bits - 1, 32);
}

class SignCollector final : public IntervalProgram::Client {
 public:
  SignCollector(const Kernel& kernel, const Specialization& specialization)
      : kernel_(kernel), specialization_(specialization) {}

  Interval input(Input which, unsigned bits) const override {
    return boundsOfInput(which, bits, specialization_);
  }

  Interval parameter(const Operation& load, size_t result,
                     const Interval& /*address*/) const override {
    const auto& values = specialization_.assumptions.values;
    const unsigned bits = kernel_.registerBits[load.results[result]];
    const auto known = values.find(load.results[result]);
    return known != values.end() ? Interval::exactly(known->second, bits)
                                 : Interval::anything(bits);
  }

  void observe(uint32_t /*number*/, const Operation& shift, const Interval& value) override {
    const Interval sign =
        evaluate(shift, std::array{value, Interval::exactly(value.bits - 1, 32)}, value.bits);
    Interval& all = signs.try_emplace(&shift, sign).first->second;
    all = all.join(sign);
  }

  std::map<const Operation*, Interval> signs;

 private:
  const Kernel& kernel_;
  const Specialization& specialization_;
};

}  // namespace

Interval boundsOfInput(Input input, unsigned bits, const Specialization& specialization) {
  const Dim3 block = specialization.block;
  const uint64_t longestGrid =
      specialization.assumptions.hasLongGrid ? lowBits(31) : longestOrdinaryGrid(block);
  if (input == Input::ThreadIndex) return Interval::between(0, block.volume() - 1, bits);
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (input == alongAxis(Input::ThreadX, axis))
      return Interval::between(0, block[axis] - 1, bits);
    if (input == alongAxis(Input::BlockSizeX, axis)) return Interval::exactly(block[axis], bits);
    if (input == alongAxis(Input::BlockX, axis)) return Interval::between(0, longestGrid - 1, bits);
    if (input == alongAxis(Input::GridSizeX, axis)) return Interval::between(1, longestGrid, bits);
    if (input == alongAxis(Input::OriginalGridSizeX, axis))
      return Interval::between(1, kMaxReshapedExtent, bits);
  }
  return Interval::anything(bits);
}

std::map<const Operation*, uint64_t> findKnownSigns(const Kernel& kernel,
                                                    const Specialization& specialization) {
  const IntervalProgram program(kernel, Loops(kernel), extractsSign);
  SignCollector collector(kernel, specialization);
  std::map<const Operation*, uint64_t> known;
  if (program.observedCount() != 0 && program.run(collector, kLimitsForSigns))
    for (const auto& [shift, sign] : collector.signs)
      if (sign.isExact()) known.emplace(shift, sign.first);
  return known;
}

}  // namespace ocelot::analysis
