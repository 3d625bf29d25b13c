// Loads, stores, copies and fences.

#include <atomic>

#include "emulator/instructions/addressing.h"
#include "emulator/instructions/handlers.h"
#include "emulator/instructions/indivisible.h"
#include "emulator/instructions/lanewise.h"
#include "emulator/register_layout.h"
#include "ocelot/support/architecture.h"
#include "ocelot/support/error.h"

namespace ocelot::emulator {
namespace {

/// The elements that one lane accesses. On x86, copying up to 16 bytes is a single machine access:
/// library scans rely on that when they publish a status together with a value.
template <class T, size_t Count>
struct HostVector {
  // NOLINTNEXTLINE(modernize-use-using): GCC drops these attributes from a dependent alias
  typedef T Elements __attribute__((vector_size(sizeof(T) * Count), aligned(1)));
};

/// `ld` and `st` of `Count` elements in each lane. Adjacent lanes usually access one address or
/// consecutive ones, so each run of eight is first tried as a single vector access. This is the
/// emulator's hottest path, so it finds operands by position: a store's `data` follows its
/// `address`.
template <class T, size_t Count, class Address, bool IsLoad>
struct LoadOrStore {
  using Elements = HostVector<T, Count>::Elements;
  static constexpr unsigned kRun = 8;

  static void run(const Issue& issue) {
    const Addresses<Address> addresses(issue);
    std::array<T*, Count> values{};
    for (size_t index = 0; index < Count; ++index)
      values[index] = IsLoad ? issue.result<T>(index) : const_cast<T*>(issue.source<T>(1 + index));
    for (unsigned first = 0; first < kWarpSize; first += kRun) {
      const auto active = LaneMask(issue.active >> first & lowBits(kRun));
      if (active == lowBits(kRun) && accessAsOne(addresses, values, first)) continue;
      for (const unsigned lane : SetBits(active << first)) {
        auto* address = addresses.template at<std::byte>(lane);
        if constexpr (IsLoad) {
          const Elements elements = *reinterpret_cast<const volatile Elements*>(address);
          for (size_t index = 0; index < Count; ++index) values[index][lane] = elements[index];
        } else {
          Elements elements{};
          for (size_t index = 0; index < Count; ++index) elements[index] = values[index][lane];
          *reinterpret_cast<volatile Elements*>(address) = elements;
        }
      }
    }
  }

  /// Returns false, having done nothing, unless the run is contiguous or is a load of one address.
  static bool accessAsOne(const Addresses<Address>& addresses, const std::array<T*, Count>& values,
                          unsigned first) {
    using Run = HostVector<T, kRun>::Elements;
    auto* start = addresses.template at<std::byte>(first);
    if (Count == 1 && addresses.template haveStride<kRun>(first, sizeof(T))) {
      auto* inRegister = reinterpret_cast<std::byte*>(values[0] + first);
      *reinterpret_cast<Run*>(IsLoad ? inRegister : start) =
          *reinterpret_cast<const Run*>(IsLoad ? start : inRegister);
      return true;
    }
    if (!IsLoad || !addresses.template haveStride<kRun>(first, 0)) return false;
    const Elements elements = *reinterpret_cast<const volatile Elements*>(start);
    for (size_t index = 0; index < Count; ++index)
      *reinterpret_cast<Run*>(values[index] + first) = Run{} + elements[index];
    return true;
  }
};

template <class T, class Address, size_t Count = 1>
Handler accessHandler(bool isLoad, size_t count) {
  if (count == Count)
    return isLoad ? forThisCpu<LoadOrStore<T, Count, Address, true>>()
                  : forThisCpu<LoadOrStore<T, Count, Address, false>>();
  if constexpr (Count < 8 && sizeof(T) * Count < 32)
    return accessHandler<T, Address, 2 * Count>(isLoad, count);
  throw InputError("one access cannot be wider than 32 bytes");
}

/// `cp.async`, which completes at once.
template <size_t Size>
struct CopyAndFill {
  static void run(const Issue& issue) {
    auto* const* targets = issue.source<std::byte*>(OperandName::Address);
    const auto* const* sources = issue.source<const std::byte*>(OperandName::SourceAddress);
    const auto* sizes = issue.source<uint32_t>(OperandName::SourceSize);
    uint32_t smallest = Size;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) smallest = std::min(smallest, sizes[lane]);
    if (smallest == Size) return copyWhole(issue.active, targets, sources);

    // Nearly every lane still copies all of its bytes or none, which needs no branch.
    static constexpr std::array<std::byte, Size> kZeros{};
    Lanes<const std::byte*> wholeSources;
    LaneMask partial = 0;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const std::byte* source = sources[lane];
      wholeSources[lane] = sizes[lane] >= Size ? source : kZeros.data();
      partial |= sizes[lane] - 1 < Size - 1 ? kLaneBits[lane] : 0;
    }
    copyWhole(issue.active, targets, wholeSources.data());
    for (const unsigned lane : SetBits(partial & issue.active))
      std::copy_n(sources[lane], sizes[lane], targets[lane]);
  }

  static void copyWhole(LaneMask lanes, std::byte* const* targets,
                        const std::byte* const* sources) {
    if (lanes != kAllLanes) {
      for (const unsigned lane : SetBits(lanes)) std::memcpy(targets[lane], sources[lane], Size);
      return;
    }
#pragma GCC unroll 32
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      std::memcpy(targets[lane], sources[lane], Size);
    // A GPU hides the latency of the copy. The next one usually takes the following bytes of each
    // row.
    constexpr unsigned kLanesPerLine = kCacheLine / Size;
    for (unsigned lane = kLanesPerLine - 1; lane < kWarpSize; lane += kLanesPerLine)
      __builtin_prefetch(sources[lane] + kCacheLine);
  }
};

template <std::memory_order Order>
void fence(const Issue& /*issue*/) {
  std::atomic_thread_fence(Order);
}

}  // namespace

Handler memoryHandler(const Operation& operation) {
  switch (operation.opcode()) {
  case Opcode::Ld:
  case Opcode::St: {
    if (kHostArchitecture == Architecture::Aarch64 && needsIndivisibleAccess(operation))
      return indivisibleAccessHandler(operation);
    const bool isLoad = operation.opcode() == Opcode::Ld;
    const size_t count =
        isLoad ? operation.results.size() : operation.sourcesNamed(OperandName::Data).size();
    return withUnsigned(bitsOf(operation.type()), [&]<class T>(T) {
      return operation.isSharedOrLocal() ? accessHandler<T, uint32_t>(isLoad, count)
                                         : accessHandler<T, uint64_t>(isLoad, count);
    });
  }
  case Opcode::CpAsync:
    if (operation.size().payload == 4) return forThisCpu<CopyAndFill<4>>();
    return operation.size().payload == 8 ? forThisCpu<CopyAndFill<8>>()
                                         : forThisCpu<CopyAndFill<16>>();
  case Opcode::Fence:
    return operation.has(Modifier::Sc) ? fence<std::memory_order_seq_cst>
                                       : fence<std::memory_order_acq_rel>;
  default: return nullptr;
  }
}

}  // namespace ocelot::emulator
