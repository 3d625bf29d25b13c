#include "translator/handover/compact_form.h"

#include "translator/emit/region_state.h"

namespace ocelot::translator {
namespace {

using analysis::Pattern;
using analysis::Shape;
using emulator::laneBytes;
using Values = emulator::Lanes<uint64_t>;

template <class T>
T load(const std::byte* storage) {
  T value;
  std::memcpy(&value, storage, sizeof value);
  return value;
}

template <class T>
void store(std::byte* storage, T value) {
  std::memcpy(storage, &value, sizeof value);
}

/// Calls `body` with a zero of the type that holds one lane of the pattern.
template <class Body>
auto withLaneType(const Pattern& pattern, Body body) {
  switch (laneBytes(pattern.bits())) {
  case 1: return body(uint8_t{});
  case 2: return body(uint16_t{});
  case 4: return body(uint32_t{});
  default: return body(uint64_t{});
  }
}

/// The value of every lane, given `firstOf(lane)` for the first lane of each group.
template <class First>
Values valuesFromGroupBases(const Pattern& pattern, First firstOf) {
  Values values{};
  for (unsigned first = 0; first < pattern.lanes(); first += pattern.groupSize()) {
    const uint64_t base = pattern.isKnown() ? 0 : firstOf(first) - uint64_t(pattern.offset(first));
    for (unsigned lane = first; lane < first + pattern.groupSize(); ++lane)
      values[lane] = (base + uint64_t(pattern.offset(lane))) & lowBits(pattern.bits());
  }
  return values;
}

Values decodeIndexed(const Shape& shape, const std::byte* storage) {
  const Pattern& main = shape.main;
  Values values = valuesFromGroupBases(main, [&](unsigned lane) {
    return load<uint64_t>(storage + indexedMainOffset(main.lanes(), lane / main.groupSize()));
  });
  const Values index = valuesFromGroupBases(
      shape.index, [&](size_t lane) { return load<uint32_t>(storage + 4 * lane); });
  for (unsigned lane = 0; lane < main.lanes(); ++lane)
    values[lane] += shape.scale * uint64_t(extend(index[lane], 32, shape.isIndexSigned));
  return values;
}

/// A live lane of the group that starts at `first`, if it has any.
std::optional<unsigned> liveLaneInGroup(const Pattern& pattern, unsigned first, LaneMask live) {
  const auto inGroup = LaneMask(live >> first & lowBits(pattern.groupSize()));
  return inGroup == 0 ? std::nullopt : std::optional(first + unsigned(std::countr_zero(inGroup)));
}

/// The base of the group that starts at `first`. That lane may be dead, so the base is derived from
/// a live lane, and rounded down to the pattern's alignment.
template <class Value>
uint64_t baseOfGroup(const Pattern& pattern, unsigned first, LaneMask live, Value valueOf) {
  const auto lane = liveLaneInGroup(pattern, first, live);
  return lane ? (valueOf(*lane) - uint64_t(pattern.offset(*lane))) & ~lowBits(pattern.alignment())
              : 0;
}

/// Loops over this many lanes become vector code, and no group of a pattern is shorter.
constexpr unsigned kRun = Pattern::kShortestGroup;

template <class T>
std::array<T, kRun> valuesOfRun(const Pattern& pattern, unsigned start, T base) {
  const auto bits = T(lowBits(pattern.bits()));
  std::array<T, kRun> values;
  for (unsigned lane = 0; lane < kRun; ++lane)
    values[lane] = T((base + T(pattern.offset(start + lane))) & bits);
  return values;
}

template <class T>
void expandPlain(const Pattern& pattern, std::byte* storage) {
  for (unsigned first = 0, size = pattern.groupSize(); first < pattern.lanes(); first += size) {
    const T base =
        pattern.isKnown() ? 0 : T(load<T>(storage + first * sizeof(T)) - pattern.offset(first));
    for (unsigned start = first; start < first + size; start += kRun)
      store(storage + start * sizeof(T), valuesOfRun(pattern, start, base));
  }
}

template <class T>
bool compactPlain(const Pattern& pattern, std::byte* storage, LaneMask live) {
  const auto valueOf = [&](size_t lane) { return load<T>(storage + lane * sizeof(T)); };
  const unsigned size = pattern.groupSize();
  std::array<T, kWarpSize / kRun> firstValues{};
  for (unsigned first = 0; first < pattern.lanes(); first += size) {
    const auto base = T(baseOfGroup(pattern, first, live, valueOf));
    for (unsigned start = first; start < first + size; start += kRun) {
      const std::array<T, kRun> expected = valuesOfRun(pattern, start, base);
      if (start == first) firstValues.at(first / kRun) = expected[0];
      if (std::memcmp(storage + start * sizeof(T), &expected, sizeof expected) == 0) continue;
      for (const unsigned lane : SetBits(live >> start & LaneMask(lowBits(kRun))))
        if (valueOf(start + lane) != expected[lane]) return false;
    }
  }
  for (unsigned first = 0; first < pattern.lanes(); first += size)
    store(storage + first * sizeof(T), firstValues.at(first / kRun));
  return true;
}

/// Splits the values into a main term and an index term. Any split that gives the same sums is
/// valid; this one puts a live lane's index near 2^30, far from where it could wrap around.
void storeIndexed(const Shape& shape, const Values& values, LaneMask live, std::byte* storage) {
  constexpr uint64_t kMiddle = uint64_t{1} << 30;
  const Pattern& main = shape.main;
  const auto scale = int64_t(shape.scale);
  Values index{};
  for (unsigned first = 0; first < main.lanes(); first += main.groupSize()) {
    const unsigned reference = liveLaneInGroup(main, first, live).value_or(first);
    const auto withoutDelta = [&](unsigned lane) {
      return values[lane] - uint64_t(main.delta(lane));
    };
    for (unsigned lane = first; lane < first + main.groupSize(); ++lane) {
      const uint64_t distance = withoutDelta(lane) - withoutDelta(reference);
      index[lane] = kMiddle + (scale == -1 ? -distance : uint64_t(int64_t(distance) / scale));
    }
    // One group of the index may span several of the main term.
    const uint64_t shift =
        shape.index.groupSize() > main.groupSize() ? uint64_t(shape.index.delta(reference)) : 0;
    for (unsigned lane = first; lane < first + main.groupSize(); ++lane) index[lane] += shift;
    store(storage + indexedMainOffset(main.lanes(), first / main.groupSize()),
          withoutDelta(reference) - shape.scale * (kMiddle + shift));
  }
  for (unsigned first = 0; first < main.lanes(); first += shape.index.groupSize()) {
    const uint64_t base =
        baseOfGroup(shape.index, first, live, [&](unsigned lane) { return index[lane]; });
    store(storage + size_t{4} * first, uint32_t(base + uint64_t(shape.index.offset(first))));
  }
}

}  // namespace

void expand(const Shape& shape, std::byte* storage) {
  if (shape.isVarying()) return;
  if (!shape.hasIndex())
    return withLaneType(shape.main, [&]<class T>(T) { expandPlain<T>(shape.main, storage); });
  const Values values = decodeIndexed(shape, storage);
  std::memcpy(storage, values.data(), shape.main.lanes() * sizeof(uint64_t));
}

bool compact(const Shape& shape, std::byte* storage, LaneMask live) {
  if (shape.isVarying()) return true;
  if (!shape.hasIndex())
    return withLaneType(shape.main,
                        [&]<class T>(T) { return compactPlain<T>(shape.main, storage, live); });
  Values values{};
  for (const size_t lane : SetBits(live))
    values[lane] = load<uint64_t>(storage + lane * sizeof(uint64_t));
  std::array<std::byte, sizeof(Values)> compacted{};
  storeIndexed(shape, values, live, compacted.data());
  const Values implied = decodeIndexed(shape, compacted.data());
  for (const unsigned lane : SetBits(live))
    if (implied[lane] != values[lane]) return false;
  std::memcpy(storage, compacted.data(), shape.main.lanes() * sizeof(uint64_t));
  return true;
}

}  // namespace ocelot::translator
