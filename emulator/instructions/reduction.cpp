// `red`, whose updates a worker combines (combined_updates.h), and the `membar` that makes them
// visible to a later access.

#include "emulator/instructions/atomic.h"
#include "emulator/instructions/atomic_updates.h"
#include "emulator/instructions/combined_updates.h"
#include "emulator/instructions/indivisible.h"
#include "emulator/instructions/lanewise.h"
#include "ocelot/support/error.h"

namespace ocelot::emulator {
namespace {

constexpr uint64_t kLineSize = CombinedUpdates::kLineSize;

CombinedUpdates& updatesFor(const Issue& issue) {
  return *reinterpret_cast<CombinedUpdates*>(issue.input(kernel::Input::CombinedUpdates));
}

template <class Update, Update::Bits Identity, uint8_t Number>
struct CombinedAtomic {
  using T = Update::Bits;

  static void applyLine(std::byte* line, const std::byte* sums) {
    using Chunk = std::array<T, sizeof(Uint128) / sizeof(T)>;
    for (size_t at = 0; at < kLineSize; at += sizeof(Chunk)) {
      const Chunk pending = *reinterpret_cast<const Chunk*>(sums + at);
      auto* address = reinterpret_cast<Uint128*>(line + at);
      if (std::ranges::all_of(pending, [](T sum) { return sum == Identity; })) continue;
      for (Uint128 old = *address;;) {
        auto updated = std::bit_cast<Chunk>(old);
        for (size_t index = 0; index < updated.size(); ++index)
          if (pending[index] != Identity)
            updated[index] = Update{}({updated[index], pending[index]});
        const Uint128 seen = compareAndSwap(address, old, std::bit_cast<Uint128>(updated));
        if (seen == std::exchange(old, seen)) break;
      }
    }
  }

  static constexpr CombinedUpdates::Reduction kReduction{
      Number, uint64_t{Identity} << 8 * (sizeof(uint64_t) - sizeof(T)) | Identity, applyLine};

  /// Adding -0 to an f32 leaves no trace in a sum, yet it flushes a subnormal in memory.
  static bool onlyFlushes(T data) {
    return std::is_same_v<Update, SingleAddition> && data - Identity < T{1} << 23;
  }

  static LaneMask lanesThatOnlyFlush(const Issue& issue, size_t count) {
    LaneMask lanes = 0;
    for (size_t index = 0; std::is_same_v<Update, SingleAddition> && index < count; ++index) {
      const T* data = issue.source<T>(OperandName::Data, index);
      for (unsigned lane = 0; lane < kWarpSize; ++lane)
        lanes |= kLaneBits[lane] & -LaneMask{onlyFlushes(data[lane])};
    }
    return lanes;
  }

  /// Returns the lanes that must go straight to memory.
  static LaneMask combine(const Issue& issue, CombinedUpdates& updates) {
    const Operation& operation = issue.operation();
    const size_t count = operation.sourcesNamed(OperandName::Data).size();
    const uint64_t size = count * sizeof(T);
    const auto* bases = issue.source<uint64_t>(OperandName::Address);
    const auto offset = uint64_t(operation.offset);
    Lanes<uint64_t> wanted;
    Lanes<uint32_t> places;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const uint64_t address = bases[lane] + offset;
      wanted[lane] = CombinedUpdates::tagOf(address, size, Number);
      places[lane] = uint32_t(CombinedUpdates::slotOf(address) * kLineSize + address % kLineSize);
    }
    const uint64_t* tags = updates.tags();
    LaneMask refused = issue.active & lanesThatOnlyFlush(issue, count);
    for (const unsigned lane : SetBits(refused))  // This applies any other operation's sums first
      if (tags[places[lane] / kLineSize] != wanted[lane])
        admit(issue, updates, bases[lane] + offset, size);
    for (size_t index = 0; index < count; ++index) {
      // Adding to the identity flushes a subnormal operand. The sums need no flushing until they
      // are applied.
      const T* data = issue.source<T>(OperandName::Data, index);
      Lanes<T> operands;
      for (unsigned lane = 0; lane < kWarpSize; ++lane)
        operands[lane] = Update{}({Identity, data[lane]});
      std::byte* sums = updates.sums() + index * sizeof(T);
      for (const unsigned lane : SetBits(issue.active & ~refused)) {
        if (tags[places[lane] / kLineSize] != wanted[lane] &&
            !admit(issue, updates, bases[lane] + offset, size)) [[unlikely]] {
          refused |= kLaneBits[lane];
          continue;
        }
        T& sum = *reinterpret_cast<T*>(sums + places[lane]);
        sum = Update{}({sum, operands[lane], 0, true});
      }
    }
    return refused;
  }

  [[gnu::noinline]] static bool admit(const Issue& issue, CombinedUpdates& updates,
                                      uint64_t address, uint64_t size) {
    if (address % size != 0 || isPrivate(issue, reinterpret_cast<const void*>(address)))
      return false;
    updates.admit(address, kReduction);
    return true;
  }

  /// The common case of one address, as when a thread block or each thread adds to a total. Returns
  /// whether it is done.
  static bool combineAtOneAddress(const Issue& issue, CombinedUpdates& updates) {
    const Operation& operation = issue.operation();
    const auto* bases = issue.source<uint64_t>(OperandName::Address);
    const unsigned first = *issue.activeLanes();
    const unsigned last = std::bit_width(issue.active) - 1;
    const uint64_t address = bases[first] + uint64_t(operation.offset);
    const uint32_t slot = CombinedUpdates::slotOf(address);
    if (bases[last] != bases[first] || operation.sources.size() != 2 ||
        updates.tags()[slot] != CombinedUpdates::tagOf(address, sizeof(T), Number))
      return false;
    const T* data = issue.source<T>(OperandName::Data);
    T& sum = *reinterpret_cast<T*>(updates.sums() + slot * kLineSize + address % kLineSize);
    if (first == last) {
      if (onlyFlushes(data[first])) return false;
      sum = Update{}({sum, Update{}({Identity, data[first]}), 0, true});
      return true;
    }
    Lanes<T> operands;
    uint64_t unusual = 0;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const bool isActive = (issue.active & kLaneBits[lane]) != 0;
      const T operand = Update{}({Identity, data[lane]});
      unusual |=
          ((bases[lane] ^ bases[first]) | uint64_t(onlyFlushes(data[lane]))) & -uint64_t{isActive};
      operands[lane] = isActive ? operand : Identity;
    }
    if (unusual != 0) return false;
    T total = sum;
    for (const T operand : operands) total = Update{}({total, operand, 0, true});
    sum = total;
    return true;
  }

  /// The common case of a warp that adds to whole lines of a row, as gradients and split products
  /// do. Returns the lanes that are left.
  static LaneMask combineWholeLines(const Issue& issue, CombinedUpdates& updates) {
    constexpr unsigned kLanesPerLine = kLineSize / sizeof(T);
    const auto* bases = issue.source<uint64_t>(OperandName::Address);
    const uint64_t start = bases[0] + uint64_t(issue.operation().offset);
    if (bases[1] != bases[0] + sizeof(T) || start % kLineSize != 0 || issue.active != kAllLanes ||
        issue.operation().sources.size() != 2)
      return issue.active;
    const T* data = issue.source<T>(OperandName::Data);
    uint64_t unusual = 0;
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      unusual |= (bases[lane] - bases[0] - lane * sizeof(T)) | uint64_t(onlyFlushes(data[lane]));
    if (unusual != 0) return kAllLanes;
    for (unsigned first = 0; first < kWarpSize; first += kLanesPerLine) {
      const uint64_t line = start + first * sizeof(T);
      const uint32_t slot = CombinedUpdates::slotOf(line);
      if (updates.tags()[slot] != CombinedUpdates::tagOf(line, sizeof(T), Number) &&
          !admit(issue, updates, line, sizeof(T)))
        return kAllLanes << first;
      T* sums = reinterpret_cast<T*>(updates.sums() + slot * kLineSize);
      OCELOT_INDEPENDENT_LANES
      for (unsigned index = 0; index < kLanesPerLine; ++index)
        sums[index] = Update{}({sums[index], Update{}({Identity, data[first + index]}), 0, true});
    }
    return 0;
  }

  static void run(const Issue& issue) {
    CombinedUpdates& updates = updatesFor(issue);
    LaneMask left = issue.active;
    if (updates.begin(unsigned(std::popcount(left)))) {
      if (combineAtOneAddress(issue, updates)) return;
      left = combineWholeLines(issue, updates);
      if (left == issue.active) left = combine(issue, updates);
    }
    if (left == 0) return;
    Issue direct = issue;
    direct.active = left;
    updateMemoryHandler(issue.operation())(direct);
  }
};

template <class Update, Update::Bits Identity, uint8_t Number>
Handler combinedWith() {
  return forThisCpu<CombinedAtomic<Update, Identity, Number>>();
}

template <Modifier Name, class Value, std::make_unsigned_t<Value> Identity>
Handler combinedIntegers() {
  constexpr auto kKind = std::is_signed_v<Value> ? ptx::TypeKind::Signed : ptx::TypeKind::Unsigned;
  return combinedWith<IntegerUpdate<Name, Value>, Identity,
                      reductionNumber(Name, typeOf(kKind, 8 * sizeof(Value)))>();
}

template <class T>
Handler integerReduction(Modifier name, bool hasSign) {
  using enum Modifier;
  using Signed = std::make_signed_t<T>;
  constexpr T kOnes = ~T{0};
  switch (name) {
  case Add: return combinedIntegers<Add, T, 0>();
  case And: return combinedIntegers<And, T, kOnes>();
  case Or: return combinedIntegers<Or, T, 0>();
  case Xor: return combinedIntegers<Xor, T, 0>();
  case Min:
    return hasSign ? combinedIntegers<Min, Signed, kOnes / 2>() : combinedIntegers<Min, T, kOnes>();
  case Max:
    return hasSign ? combinedIntegers<Max, Signed, kOnes / 2 + 1>() : combinedIntegers<Max, T, 0>();
  default: throw InternalError("only an associative and commutative atomic is combined");
  }
}

struct FlushIfPending {
  static void run(const Issue& issue) {
    CombinedUpdates& updates = updatesFor(issue);
    const auto [start, size] = updates.range();
    const auto* addresses = issue.source<uint64_t>(OperandName::Address);
    LaneMask inRange = 0;
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      inRange |= kLaneBits[lane] & -LaneMask{addresses[lane] - start < size};
    if ((inRange & issue.active) == 0) return;
    if (!updates.countCheck()) return updates.flush();
    for (const unsigned lane : SetBits(inRange & issue.active))
      if (updates.isPending(addresses[lane])) return updates.flush();
  }
};

}  // namespace

Handler reductionHandler(const Operation& operation) {
  if (operation.opcode() == Opcode::Membar) return forThisCpu<FlushIfPending>();
  // The identity of a floating-point sum is -0.
  const Type type = operation.type();
  if (type == Type::F32)
    return combinedWith<SingleAddition, 1U << 31, reductionNumber(Modifier::Add, Type::F32)>();
  if (type == Type::F64)
    return combinedWith<DoubleAddition, uint64_t{1} << 63,
                        reductionNumber(Modifier::Add, Type::F64)>();
  const Modifier name = operation.mnemonic.modifiers()[0];
  return bitsOf(type) == 64 ? integerReduction<uint64_t>(name, isSigned(type))
                            : integerReduction<uint32_t>(name, isSigned(type));
}

}  // namespace ocelot::emulator
