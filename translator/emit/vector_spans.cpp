#include "translator/emit/vector_spans.h"

#include <algorithm>
#include <bit>
#include <span>

namespace ocelot::translator {
namespace {

constexpr unsigned kMinLanesPerSpan = 4;
/// A load may read this many times the elements that it needs.
constexpr unsigned kMaxOverfetch = 4;

std::optional<VectorSpan> cover(std::span<const int64_t> deltas, unsigned elementSize,
                                unsigned count, unsigned overfetch) {
  const auto [lowest, highest] = std::ranges::minmax(deltas);
  const uint64_t length = (uint64_t(highest) - uint64_t(lowest)) / elementSize;
  if (length > deltas.size() * count * overfetch - count) return std::nullopt;
  VectorSpan span{.start = lowest, .length = unsigned(length) + count, .positions = {}};
  for (const int64_t delta : deltas) {
    if ((delta - lowest) % elementSize != 0) return std::nullopt;
    span.positions.push_back(int((delta - lowest) / elementSize));
  }
  return span;
}

bool isFilledOnce(VectorSpan span, unsigned count) {
  std::ranges::sort(span.positions);
  for (size_t lane = 0; lane < span.positions.size(); ++lane)
    if (size_t(span.positions[lane]) != lane * count) return false;
  return true;
}

}  // namespace

std::optional<std::vector<VectorSpan>> findVectorSpans(const LaneSpacing& spacing,
                                                       unsigned elementSize, unsigned count,
                                                       bool isStore, LaneMask possible) {
  // The lowest and the highest possible lane lie in the same aligned run of this length.
  const auto differingBits = unsigned(std::countr_zero(possible) ^ (std::bit_width(possible) - 1));
  const unsigned longestRun =
      std::min(spacing.groupSize, std::max(std::bit_ceil(differingBits + 1), kMinLanesPerSpan));
  const bool mayOverfetch = !isStore && elementSize * count < kWidePacketSize;
  for (unsigned overfetch = 1; overfetch <= (mayOverfetch ? kMaxOverfetch : 1);
       overfetch *= kMaxOverfetch) {
    for (unsigned run = longestRun; run >= kMinLanesPerSpan; run /= 2) {
      std::vector<VectorSpan> spans;
      for (unsigned first = 0; first < spacing.lanes; first += run) {
        auto span =
            cover(std::span(spacing.deltas).subspan(first, run), elementSize, count, overfetch);
        if (!span || (isStore && !isFilledOnce(*span, count))) break;
        span->firstLane = first;
        spans.push_back(std::move(*span));
      }
      if (spans.size() * run == spacing.lanes) return spans;
    }
  }
  return std::nullopt;
}

}  // namespace ocelot::translator
