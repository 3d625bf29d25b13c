// The `tool.*` instructions, which only the probes of tools contain.

#include "emulator/instructions/access_cost.h"
#include "emulator/instructions/distinct_keys.h"
#include "emulator/instructions/handlers.h"
#include "emulator/instructions/lanewise.h"
#include "emulator/tool_host.h"

namespace ocelot::emulator {
namespace {

constexpr unsigned kSectorSize = 32;
constexpr unsigned kHalfWarp = kWarpSize / 2;
constexpr unsigned kBytesInAllBanks = 128;

bool has(LaneMask lanes, unsigned lane) { return (lanes & kLaneBits[lane]) != 0; }

template <class Key>
uint64_t footprintWith(const uint64_t* addresses, LaneMask lanes, unsigned bytes) {
  const auto count = [](LaneMask some) { return uint64_t(std::popcount(some)); };
  constexpr auto kLower = LaneMask(lowBits(kHalfWarp));
  const LaneMask halves = ((lanes & kLower) != 0 ? kLower : 0) | (lanes > kLower ? ~kLower : 0);
  MinimumXors<Key> xors(addresses, lanes, kHalfWarp);
  xors.compareWithin(0, kHalfWarp);
  xors.compareWithin(kHalfWarp, kWarpSize);
  const uint64_t segments = count(xors.firstsInRanges(kSegmentSize) & halves);
  xors.compareWithEarlier(kHalfWarp, kWarpSize, 0, kHalfWarp);
  return count(xors.firstsInRanges(kSectorSize)) | count(xors.firstsInRanges(bytes)) << 8 |
         segments << 16 | count(halves) / kHalfWarp << kHalfWarpsShift;
}

/// Whether each lane accesses the same `unit` of bytes as lane `lane ^ Distance`, where both are
/// active. A GPU serves twice as many lanes of such a wide load at once.
template <unsigned Distance>
bool doLanePairsMatch(const uint32_t* addresses, LaneMask lanes, unsigned unit) {
  LaneMask differing = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    differing |= kLaneBits[lane] & -LaneMask{(lanes & kLaneBits[lane ^ Distance]) != 0} &
                 -LaneMask{(addresses[lane] ^ addresses[lane ^ Distance]) >= unit};
  return (differing & lanes) == 0;
}

/// The most of these lanes that fall into one bank, where a bank is `unit` bytes wide.
unsigned wavefrontsOf(const MinimumXors<uint32_t>& addresses, LaneMask lanes, unsigned unit) {
  Lanes<uint32_t> banks;
  uint32_t used = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    banks[lane] = addresses.key(lane) % kBytesInAllBanks >> std::countr_zero(unit);
    used |= uint32_t(has(lanes, lane)) << banks[lane];
  }
  if (std::popcount(used) == std::popcount(lanes)) return 1;
  Lanes<uint8_t> words{};
  uint8_t most = 0;
  for (const unsigned lane : SetBits(lanes)) most = std::max(most, ++words[banks[lane]]);
  return most;
}

unsigned accessSizeOf(const Issue& issue) {
  return std::bit_floor(
      std::clamp(unsigned(issue.readUniform(OperandName::Size)), 1U, kSectorSize));
}

template <class T>
void writeUniformResult(const Issue& issue, T value) {
  Lanes<T> values;
  values.fill(value);
  copyLanes(issue.active, issue.result<T>(), values.data());
}

struct MeasureFootprint {
  static void run(const Issue& issue) {
    writeUniformResult(issue, footprintOf(issue.source<uint64_t>(OperandName::Address),
                                          issue.active, accessSizeOf(issue)));
  }
};

struct CountBankConflicts {
  static void run(const Issue& issue) {
    writeUniformResult(
        issue, bankConflictsOf(issue.source<uint32_t>(OperandName::Address), issue.active,
                               accessSizeOf(issue), issue.readUniform(OperandName::IsLoad) != 0));
  }
};

/// `tool.update`. Each worker has its own copy of the counters, so no atomic is needed.
template <bool IsMaximum>
void update(const Issue& issue) {
  const LaneMask lanes =
      issue.operation().has(Modifier::Uni) ? issue.active & -issue.active : issue.active;
  const size_t address = issue.operation().indexOf(OperandName::Address);
  const auto* values = issue.source<uint64_t>(OperandName::Data);
  for (const unsigned lane : SetBits(lanes)) {
    uint64_t& counter = *issue.pointer<uint64_t>(address, lane);
    counter = IsMaximum ? std::max(counter, values[lane]) : counter + values[lane];
  }
}

void askHost(const Issue& issue) {
  Lanes<uint64_t> answers{};
  issue.launch->toolHost->serve(issue, issue.readUniform(OperandName::Function),
                                issue.source<uint64_t>(OperandName::Data), answers);
  copyLanes(issue.active, issue.result<uint64_t>(), answers.data());
}

}  // namespace

uint64_t footprintOf(const uint64_t* addresses, LaneMask lanes, unsigned bytes) {
  uint32_t differences = 0;
  const auto first = uint32_t(addresses[*SetBits(lanes)] >> 32);
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    differences |= (uint32_t(addresses[lane] >> 32) ^ first) & -uint32_t(has(lanes, lane));
  return differences == 0 ? footprintWith<uint32_t>(addresses, lanes, bytes)
                          : footprintWith<uint64_t>(addresses, lanes, bytes);
}

uint32_t bankConflictsOf(const uint32_t* addresses, LaneMask lanes, unsigned bytes, bool isLoad) {
  const unsigned unit = std::clamp(bytes, 4U, 16U);
  unsigned group = kBytesInAllBanks / unit;
  if (isLoad && group < kWarpSize &&
      (doLanePairsMatch<1>(addresses, lanes, unit) || doLanePairsMatch<2>(addresses, lanes, unit)))
    group *= 2;
  MinimumXors<uint32_t> xors(addresses, lanes, group);
  for (unsigned first = 0; first < kWarpSize; first += group)
    xors.compareWithin(first, first + group);
  const LaneMask distinct = xors.firstsInRanges(unit);
  uint32_t conflicts = 0;
  for (unsigned first = 0; first < kWarpSize; first += group)
    conflicts += wavefrontsOf(xors, distinct & LaneMask(lowBits(group) << first), unit) - 1;
  return conflicts;
}

Handler toolHandler(const Operation& operation) {
  switch (operation.opcode()) {
  case Opcode::ToolUpdate: return operation.has(Modifier::Max) ? update<true> : update<false>;
  case Opcode::ToolHost: return askHost;
  case Opcode::ToolFootprint: return forThisCpu<MeasureFootprint>();
  case Opcode::ToolConflicts: return forThisCpu<CountBankConflicts>();
  default: return nullptr;
  }
}

}  // namespace ocelot::emulator
