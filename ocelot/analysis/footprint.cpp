#include "ocelot/analysis/footprint.h"

#include <cstring>

namespace ocelot::analysis {
namespace {

using namespace kernel;

/// An execution gives up after this many operations, so that it costs little beside the launch.
constexpr int64_t kMaxExecutedSteps = 5000;

bool accessesGlobalMemory(const Operation& operation) {
  return operation.isAccess() && !operation.isSharedOrLocal() && operation.space != Space::Param;
}

/// A volatile access, a fence or an integer atomic could tell a thread elsewhere that earlier
/// kernels have finished. A floating-point atomic is part of a reduction.
bool isDescribedByRanges(const Operation& operation) {
  if (accessesGlobalMemory(operation))
    return operation.opcode() == Opcode::Atom ? !isInteger(operation.type())
                                              : !operation.has(Modifier::Volatile);
  switch (operation.opcode()) {
  case Opcode::Fence: return operation.has(Modifier::Cta);
  case Opcode::ReadSpecial: return Input(operation.input().payload) != Input::Multiprocessor;
  case Opcode::Mark:
  case Opcode::Fault:
  case Opcode::AssertFail: return true;
  default:
    const Effects effects = operation.effects();
    return !effects.isExternal &&
           ((effects.reads | effects.writes) & spacesReachedBy(Space::Global)) == 0;
  }
}

/// The coordinates, along one axis, of the points with linear indices from `first` to `last`.
Interval coordinatesOf(Dim3 extent, unsigned axis, uint64_t first, uint64_t last) {
  const Dim3 low = extent.pointAt(first);
  const Dim3 high = extent.pointAt(last);
  for (unsigned outer = axis + 1; outer < 3; ++outer)
    if (low[outer] != high[outer]) return Interval::between(0, extent[axis] - 1, 32);
  return Interval::between(low[axis], high[axis], 32);
}

class RangeCollector final : public IntervalProgram::Client {
 public:
  RangeCollector(const Kernel& kernel, const LaunchFacts& launch, uint64_t first, uint64_t end,
                 std::span<AccessedRange> ranges)
      : kernel_(kernel), launch_(launch), first_(first), last_(end - 1), ranges_(ranges) {}

  Interval parameter(const Operation& load, size_t result, const Interval& address) const override {
    const unsigned bits = kernel_.registerBits[load.results[result]];
    const uint64_t offset = address.first + load.offset + result * bits / 8 -
                            reinterpret_cast<uintptr_t>(launch_.parameters);
    const uint32_t size = kernel_.parameterSize;
    if (!address.isExact() || offset > size || offset + bits / 8 > size)
      return Interval::anything(bits);
    uint64_t value = 0;
    std::memcpy(&value, launch_.parameters + offset, bits / 8);
    return Interval::exactly(value, bits);
  }

  Interval input(Input input, unsigned bits) const override {
    for (unsigned axis = 0; axis < 3; ++axis) {
      if (input == alongAxis(Input::ThreadX, axis))
        return Interval::between(0, launch_.block[axis] - 1, bits);
      if (input == alongAxis(Input::BlockX, axis))
        return coordinatesOf(launch_.grid, axis, first_, last_);
      if (input == alongAxis(Input::BlockSizeX, axis))
        return Interval::exactly(launch_.block[axis], bits);
      if (input == alongAxis(Input::GridSizeX, axis))
        return Interval::exactly(launch_.grid[axis], bits);
    }
    const auto at = [&](const std::byte* base) {
      return Interval::exactly(reinterpret_cast<uintptr_t>(base), bits);
    };
    switch (input) {
    case Input::ThreadIndex: return Interval::between(0, launch_.block.volume() - 1, bits);
    case Input::ParameterBase: return at(launch_.parameters);
    case Input::DataBase: return at(launch_.data);
    case Input::ManagedBase: return at(launch_.managedData);
    default: return Interval::anything(bits);
    }
  }

  void observe(uint32_t number, const Operation& access, const Interval& base) override {
    AccessedRange& range = ranges_[number];
    unsigned bits = 0;
    for (const Value& stored : access.sourcesNamed(OperandName::Data)) bits += stored.bits;
    if (access.opcode() == Opcode::Ld)
      for (const Register result : access.results) bits += kernel_.registerBits[result];
    Interval address = base;
    address.first += uint64_t(access.offset);
    const auto [low, high] = address.bounds(false);
    const auto end = uint64_t(std::min<__int128_t>(high + bits / 8, lowBits(64)));
    range = {range.end == 0 ? uint64_t(low) : std::min(range.start, uint64_t(low)),
             std::max(range.end, end), access.opcode() != Opcode::Ld};
  }

 private:
  const Kernel& kernel_;
  const LaunchFacts& launch_;
  uint64_t first_;
  uint64_t last_;
  std::span<AccessedRange> ranges_;
};

}  // namespace

void mergeRanges(std::vector<AccessedRange>& ranges) {
  std::ranges::sort(ranges, {}, &AccessedRange::start);
  std::vector<AccessedRange> merged;
  for (const AccessedRange& range : ranges) {
    if (merged.empty() || merged.back().end < range.start) merged.push_back(range);
    merged.back().end = std::max(merged.back().end, range.end);
  }
  ranges = std::move(merged);
}

uint64_t bytesOnlyWritten(std::span<const AccessedRange> ranges) {
  std::vector<AccessedRange> written;
  std::ranges::copy_if(ranges, std::back_inserter(written), [&](const AccessedRange& range) {
    return range.isWritten && std::ranges::none_of(ranges, [&](const AccessedRange& other) {
             return !other.isWritten && other.start < range.end && range.start < other.end;
           });
  });
  mergeRanges(written);
  uint64_t bytes = 0;
  for (const AccessedRange& range : written) bytes += range.end - range.start;
  return bytes;
}

FootprintSummary::FootprintSummary(const Kernel& kernel, const Loops& loops) : kernel_(kernel) {
  for (const BasicBlock& block : kernel.blocks)
    if (!std::ranges::all_of(block.operations, isDescribedByRanges)) return;
  program_.emplace(kernel, loops, accessesGlobalMemory);
}

std::optional<std::vector<AccessedRange>> FootprintSummary::rangesOf(const LaunchFacts& launch,
                                                                     uint64_t first,
                                                                     uint64_t end) const {
  if (!program_) return std::nullopt;
  std::vector<AccessedRange> ranges(program_->observedCount());
  RangeCollector collector(kernel_, launch, first, end, ranges);
  if (!program_->run(collector, {kMaxExecutedSteps})) return std::nullopt;
  std::erase_if(ranges, [](const AccessedRange& range) { return range.end == 0; });
  return ranges;
}

}  // namespace ocelot::analysis
