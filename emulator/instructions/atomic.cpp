// `atom`, with or without results. All are sequentially consistent.
//
// A locked instruction of the host costs far more than the arithmetic, so a warp uses as few as it
// can. If its addresses are consecutive, it computes all new values as vectors, and commits 16
// bytes with each compare-and-swap. Otherwise, neighbouring lanes with the same address are applied
// in order within one compare-and-swap.

#include "emulator/instructions/atomic.h"

#include <atomic>

#include "emulator/instructions/addressing.h"
#include "emulator/instructions/atomic_updates.h"
#include "emulator/instructions/handlers.h"
#include "emulator/instructions/indivisible.h"
#include "emulator/instructions/lanewise.h"
#include "emulator/register_layout.h"
#include "ocelot/support/architecture.h"
#include "ocelot/support/error.h"

namespace ocelot::emulator {
namespace {

/// The bytes of the widest compare-and-swap, and of the widest `atom`.
constexpr size_t kChunkSize = sizeof(Uint128);

/// A locked instruction waits for its cache line before the next can start, so the lines are first
/// requested all at once.
void requestForWriting(const void* address) {
#ifdef __x86_64__
  asm("prefetchw (%0)" : : "r"(address));
#else
  __builtin_prefetch(address, 1);
#endif
}

}  // namespace

/// Whether the address is in the block's shared or local memory. Only one host thread at a time
/// runs a block, so an update there need not be atomic on the host.
bool isPrivate(const Issue& issue, const void* address) { return issue.isInCluster(address); }

namespace {

/// Where the lanes of one `atom` point.
struct AtomicTargets {
  Lanes<std::byte*> addresses;
  /// Includes each lane whose address differs from that of the active lane before it.
  LaneMask runStarts;
  /// Whether all lanes are active, and their data is one range of memory made of whole chunks.
  bool areConsecutive;

  template <class Address>
  void find(const Issue& issue, size_t bytesPerLane) {
    const Addresses<Address> source(issue);
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      addresses[lane] = source.template at<std::byte>(lane);
    areConsecutive = issue.active == kAllLanes &&
                     reinterpret_cast<uintptr_t>(addresses[0]) % kChunkSize == 0 &&
                     source.template haveStride<kWarpSize>(0, Address(bytesPerLane));
    runStarts = issue.active;
  }

  void findRuns(const Issue& issue) {
    const std::byte* first = addresses[*issue.activeLanes()];
    LaneMask elsewhere = 0;
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      elsewhere |= kLaneBits[lane] & -LaneMask{addresses[lane] != first};
    if ((elsewhere & issue.active) == 0) {
      runStarts = 0;
      return;
    }
    const bool prefetches = !issue.operation().isSharedOrLocal();
    // A lock is polled, and should stay with the core that holds it.
    const bool mayFail = issue.operation().has(Modifier::Cas);
    const std::byte* previous = nullptr;
    for (const unsigned lane : issue.activeLanes()) {
      if (prefetches && mayFail) __builtin_prefetch(addresses[lane]);
      if (prefetches && !mayFail) requestForWriting(addresses[lane]);
      runStarts ^= LaneMask{std::exchange(previous, addresses[lane]) == addresses[lane]} << lane;
    }
  }
};

void findTargets(const Issue& issue, size_t bytesPerLane, AtomicTargets& targets) {
  if (issue.operation().isSharedOrLocal()) {
    targets.find<uint32_t>(issue, bytesPerLane);
  } else {
    targets.find<uint64_t>(issue, bytesPerLane);
  }
  if (!targets.areConsecutive) targets.findRuns(issue);
}

/// Replaces each chunk that still has its old value. Returns the lanes of the chunks that did not.
[[gnu::noinline]] LaneMask commitChunks(std::byte* start, const void* old, const void* updated,
                                        size_t bytesPerLane) {
  const auto lanesPerChunk = unsigned(kChunkSize / bytesPerLane);
  LaneMask failed = 0;
  std::atomic_thread_fence(std::memory_order_acquire);
  for (unsigned lane = 0, chunk = 0; lane < kWarpSize; lane += lanesPerChunk, ++chunk) {
    const Uint128 expected = static_cast<const Uint128*>(old)[chunk];
    const Uint128 desired = static_cast<const Uint128*>(updated)[chunk];
    if (desired != expected &&
        compareAndSwap(reinterpret_cast<Uint128*>(start) + chunk, expected, desired) != expected)
      failed |= LaneMask(lowBits(lanesPerChunk)) << lane;
  }
  return failed;
}

/// The operands of one `atom` on elements of type T.
template <class T>
struct AtomicOperands {
  static constexpr size_t kMaxCount = kChunkSize / sizeof(T);
  /// The elements of all lanes, in the order in which they lie in memory.
  struct alignas(kCacheLine) Packets : std::array<T, kMaxCount * kWarpSize> {};

  [[gnu::noinline]] explicit AtomicOperands(const Issue& issue) {
    const Operation& operation = issue.operation();
    const size_t first = operation.indexOf(OperandName::Data);
    const bool isCas = operation.has(Modifier::Cas);
    count = isCas ? 1 : operation.sourcesNamed(OperandName::Data).size();
    for (size_t index = 0; index < count; ++index) {
      data[index] = issue.source<T>(first + index);
      results[index] = operation.results.empty() ? discarded.data() : issue.result<T>(index);
    }
    replacements = isCas ? issue.source<T>(first + 1) : data[0];
  }

  template <size_t Count = 2>
  void interleaveData(Packets& packets) const {
    if constexpr (Count < kMaxCount)
      if (count != Count) return interleaveData<2 * Count>(packets);
    const auto sources = data;
    OCELOT_INDEPENDENT_LANES
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      for (size_t index = 0; index < Count; ++index)
        packets[lane * Count + index] = sources[index][lane];
  }

  template <size_t Count = 1>
  void writeResults(const Packets& packets, LaneMask lanes) const {
    if constexpr (Count < kMaxCount)
      if (count != Count) return writeResults<2 * Count>(packets, lanes);
    std::array<Lanes<T>, Count> elements;
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      for (size_t index = 0; index < Count; ++index)
        elements[index][lane] = packets[lane * Count + index];
    for (size_t index = 0; index < Count; ++index)
      copyLanes(lanes, results[index], elements[index].data());
  }

  [[gnu::noinline]] const T* dataInMemoryOrder(Packets& storage) const {
    if (count == 1) return data[0];
    interleaveData(storage);
    return storage.data();
  }

  /// Stores the new values of consecutive lanes. Returns the lanes that must try again.
  [[gnu::noinline]] LaneMask commit(const Packets& old, const Packets& updated,
                                    bool isUnshared) const {
    const size_t bytes = count * sizeof(T);
    if (isUnshared) std::memcpy(targets.addresses[0], updated.data(), bytes * kWarpSize);
    const LaneMask failed =
        isUnshared ? 0 : commitChunks(targets.addresses[0], old.data(), updated.data(), bytes);
    if (results[0] != discarded.data()) writeResults(old, ~failed);
    return failed;
  }

  size_t count;
  std::array<const T*, kMaxCount> data;
  std::array<T*, kMaxCount> results;
  const T* replacements;
  AtomicTargets targets;
  Lanes<T> discarded;
};

template <class Update>
struct Atomic {
  using T = Update::Bits;
  using Operands = AtomicOperands<T>;

  static void run(const Issue& issue) {
    const Operation& operation = issue.operation();
    // An update that changes nothing is only a load, which aarch64 lets overtake earlier accesses.
    if (kHostArchitecture == Architecture::Aarch64 && operation.has(Modifier::Release) &&
        !operation.has(Modifier::Cta))
      std::atomic_thread_fence(std::memory_order_seq_cst);
    Operands operands(issue);
    findTargets(issue, operands.count * sizeof(T), operands.targets);
    const LaneMask left =
        operands.targets.areConsecutive ? updateConsecutive(issue, operands) : issue.active;
    if (left != 0) updateRuns(issue, operands, left);
  }

  static LaneMask updateConsecutive(const Issue& issue, const Operands& operands) {
    const bool isUnshared = isPrivate(issue, operands.targets.addresses[0]);
    const auto* memory = reinterpret_cast<const T*>(operands.targets.addresses[0]);
    typename Operands::Packets storage;
    typename Operands::Packets old;
    typename Operands::Packets updated;
    const T* data = operands.dataInMemoryOrder(storage);
    for (size_t first = 0; first < operands.count * kWarpSize; first += kWarpSize) {
      std::memcpy(&old[first], memory + first, sizeof(T) * kWarpSize);
      std::atomic_signal_fence(std::memory_order_seq_cst);  // Memory must be read only once
      for (unsigned at = 0; at < kWarpSize; ++at)
        updated[first + at] =
            Update{}({old[first + at], data[first + at], operands.replacements[at], isUnshared});
    }
    return operands.commit(old, updated, isUnshared);
  }

  [[gnu::noinline]] static void updateRuns(const Issue& issue, const Operands& operands,
                                           LaneMask lanes) {
    // A result may be the register of another element's operand.
    std::array<Lanes<T>, Operands::kMaxCount> oldValues;
    for (size_t index = 0; index < operands.count; ++index) {
      const T* data = operands.data[index];
      for (LaneMask left = lanes; left != 0;) {
        const unsigned first = *SetBits(left);
        const LaneMask laterStarts = operands.targets.runStarts & left & (left - 1);
        const LaneMask run = left & ((laterStarts & -laterStarts) - 1);
        left ^= run;
        T* address = reinterpret_cast<T*>(operands.targets.addresses[first]) + index;
        const bool isUnshared = isPrivate(issue, address);
        updateAtomically(address, isUnshared, [&](T value) {
          for (const unsigned lane : SetBits(run)) {
            oldValues[index][lane] = value;
            value = Update{}({value, data[lane], operands.replacements[lane], isUnshared});
          }
          return value;
        });
      }
    }
    for (size_t index = 0; index < issue.operation().results.size(); ++index)
      for (const unsigned lane : SetBits(lanes))
        operands.results[index][lane] = oldValues[index][lane];
  }

  template <class Function>
  static void updateAtomically(T* address, bool isUnshared, Function update) {
    const std::atomic_ref<T> cell(*address);
    for (T old = cell.load();;) {
      const T updated = update(old);
      if (isUnshared) return cell.store(updated, std::memory_order_relaxed);
      // Not writing an unchanged value keeps a contended lock's cache line shared.
      if (updated == old || cell.compare_exchange_weak(old, updated)) return;
    }
  }
};

template <class Update>
Handler atomicWith() {
  return forThisCpu<Atomic<Update>>();
}

template <Modifier Name, class T>
Handler extremumAtomic(Type type) {
  return isSigned(type) ? atomicWith<IntegerUpdate<Name, std::make_signed_t<T>>>()
                        : atomicWith<IntegerUpdate<Name, T>>();
}

template <class T>
Handler integerAtomic(Modifier name, Type type) {
  using enum Modifier;
  switch (name) {
  case And: return atomicWith<IntegerUpdate<And, T>>();
  case Or: return atomicWith<IntegerUpdate<Or, T>>();
  case Xor: return atomicWith<IntegerUpdate<Xor, T>>();
  case Add: return atomicWith<IntegerUpdate<Add, T>>();
  case Inc: return atomicWith<IntegerUpdate<Inc, uint32_t>>();
  case Dec: return atomicWith<IntegerUpdate<Dec, uint32_t>>();
  case Min: return extremumAtomic<Min, T>(type);
  case Max: return extremumAtomic<Max, T>(type);
  case Cas: return atomicWith<IntegerUpdate<Cas, T>>();
  default: return atomicWith<IntegerUpdate<Exch, T>>();
  }
}

template <Type Format>
Handler halfAtomic(Modifier name, Type type) {
  const auto oneOrPair = [type]<class Half>(Half) {
    return type == Format ? atomicWith<Half>() : atomicWith<PairUpdate<Half>>();
  };
  if (name == Modifier::Min) return oneOrPair(HalfUpdate<Modifier::Min, Format>{});
  if (name == Modifier::Max) return oneOrPair(HalfUpdate<Modifier::Max, Format>{});
  return oneOrPair(HalfUpdate<Modifier::Add, Format>{});
}

/// `atom.cas.b128` and `atom.exch.b128`. Each value is two operands, the low half first.
void atomic128(const Issue& issue) {
  const size_t data = issue.operation().indexOf(OperandName::Data);
  const bool isCas = issue.operation().has(Modifier::Cas);
  const size_t stored = isCas ? data + 2 : data;
  const std::array halves{issue.source<uint64_t>(data), issue.source<uint64_t>(data + 1),
                          issue.source<uint64_t>(stored), issue.source<uint64_t>(stored + 1)};
  AtomicTargets targets;
  findTargets(issue, sizeof(Uint128), targets);
  std::array<Lanes<uint64_t>, 2> oldHalves{};
  for (const unsigned lane : issue.activeLanes()) {
    const Uint128 expected = Uint128{halves[1][lane]} << 64 | halves[0][lane];
    const Uint128 desired = Uint128{halves[3][lane]} << 64 | halves[2][lane];
    auto* address = reinterpret_cast<Uint128*>(targets.addresses[lane]);
    Uint128 old = 0;
    if (isPrivate(issue, address)) {
      old = *address;
      *address = !isCas || old == expected ? desired : old;
    } else {
      old = isCas ? compareAndSwap(address, expected, desired) : atomicExchange(address, desired);
    }
    oldHalves[0][lane] = uint64_t(old);
    oldHalves[1][lane] = uint64_t(old >> 64);
  }
  for (size_t index = 0; index < issue.operation().results.size(); ++index)
    copyLanes(issue.active, issue.result<uint64_t>(index), oldHalves[index].data());
}

}  // namespace

Handler atomicHandler(const Operation& operation) {
  if (operation.opcode() == Opcode::Red || operation.opcode() == Opcode::Membar)
    return reductionHandler(operation);
  return operation.opcode() == Opcode::Atom ? updateMemoryHandler(operation) : nullptr;
}

Handler updateMemoryHandler(const Operation& operation) {
  const Modifier name = operation.mnemonic.modifiers()[0];
  const Type type = operation.type();
  switch (type) {
  case Type::B128: return atomic128;
  case Type::F16:
  case Type::F16x2: return halfAtomic<Type::F16>(name, type);
  case Type::Bf16:
  case Type::Bf16x2: return halfAtomic<Type::Bf16>(name, type);
  case Type::F32:
    return operation.has(Modifier::Noftz) ? atomicWith<PlainAddition<float, uint32_t>>()
                                          : atomicWith<SingleAddition>();
  case Type::F64: return atomicWith<DoubleAddition>();
  default:
    if (bitsOf(type) == 16) {
      ensure(name == Modifier::Cas, "the only atomic on 16-bit integers is `cas`");
      return atomicWith<IntegerUpdate<Modifier::Cas, uint16_t>>();
    }
    return bitsOf(type) == 64 ? integerAtomic<uint64_t>(name, type)
                              : integerAtomic<uint32_t>(name, type);
  }
}

}  // namespace ocelot::emulator
