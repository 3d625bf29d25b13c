#include "emulator/instructions/cluster/mbarrier.h"

#include <fmt/core.h>

#include "emulator/instructions/cluster/shared_memory.h"
#include "emulator/instructions/handlers.h"
#include "emulator/instructions/lanewise.h"
#include "emulator/observer.h"
#include "ocelot/support/text.h"

namespace ocelot::emulator {
namespace {

constexpr std::string_view kMbarrierName = "the mbarrier";

/// A GPU suspends a waiting thread, which then sees its phase complete even if another thread
/// initialises the object again at once. libcu++'s tests rely on that. So each initialisation
/// inverts the tag, and a state that has the other tag counts as complete.
constexpr uint64_t kTagBits = 3;
constexpr uint64_t kInvertedTag = Mbarrier::kTag ^ kTagBits;
constexpr unsigned kTagShift = 62;
constexpr unsigned kPendingShift = 1;

bool isInitialised(const Mbarrier& mbarrier) {
  return mbarrier.tag == Mbarrier::kTag || mbarrier.tag == kInvertedTag;
}

/// What one or more lanes do to an mbarrier.
struct MbarrierUpdate {
  uint64_t arrivals = 0;
  int64_t transactions = 0;  ///< Positive if expected, and negative if complete
  bool drops = false;        ///< Whether later phases expect fewer arrivals too
};

[[noreturn, gnu::cold]] void failToCount(const Issue& issue, unsigned lane,
                                         const Mbarrier& mbarrier, const MbarrierUpdate& update) {
  issue.fail(KernelFault::Kind::IllegalInstruction, lane,
             update.arrivals > mbarrier.pending
                 ? fmt::format("{} at an mbarrier whose phase has only {} pending",
                               counted(update.arrivals, "arrival"), uint64_t{mbarrier.pending})
                 : "an mbarrier cannot have 2^20 or more bytes pending");
}

void applyUpdate(const Issue& issue, unsigned lane, Mbarrier& mbarrier,
                 const MbarrierUpdate& update) {
  Mbarrier next = mbarrier;
  const int64_t transactions = next.transactions + update.transactions;
  if (update.arrivals > next.pending || std::abs(transactions) > Mbarrier::kMaxCount)
    failToCount(issue, lane, mbarrier, update);
  // The conversions lose nothing, which the compiler cannot tell for a signed field.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
  next.transactions = transactions;
  next.pending -= update.arrivals;
  if (update.drops) next.expected -= update.arrivals;
#pragma GCC diagnostic pop
  const bool isComplete = next.pending == 0 && next.transactions == 0;
  if (isComplete) {
    next.phase = next.phase == 0 ? 1 : 0;
    next.pending = next.expected;
  }
  mbarrier = next;
  if (isComplete) announce(issue, SyncEvent::MbarrierPhase, lane, &mbarrier);
}

/// The object at the address, which may be uninitialised.
Mbarrier& ownMbarrierAt(const Issue& issue, unsigned lane, uint64_t address) {
  return *reinterpret_cast<Mbarrier*>(
      locateOwnShared(issue, lane, reinterpret_cast<const void*>(address), sizeof(Mbarrier),
                      sizeof(Mbarrier), kMbarrierName)
          .host());
}

template <class T>
T ifAmong(LaneMask lanes, unsigned lane, T value) {
  return (lanes & kLaneBits[lane]) != 0 ? value : T{0};
}

/// Sets each of the lanes to `valueOf(lane)`, in a loop that vectorises.
template <class T, class ValueOf>
void setLanes(T* results, LaneMask lanes, ValueOf valueOf) {
  if (std::has_single_bit(lanes)) {
    results[*SetBits(lanes)] = valueOf(*SetBits(lanes));
    return;
  }
  OCELOT_INDEPENDENT_LANES
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const T value = valueOf(lane);
    const T old = results[lane];
    results[lane] = (lanes & kLaneBits[lane]) != 0 ? value : old;
  }
}

/// Runs `Body::apply(issue, lanes, address)` for all active lanes at once if they name one
/// mbarrier, as they usually do, and otherwise for each lane. Observers hear of each lane. The path
/// is hot, so operands are found by position: the address, and then a count or a state.
template <class Body>
struct ForEachMbarrier {
  static void run(const Issue& issue) {
    const auto* addresses = issue.source<uint64_t>(0);
    const uint64_t first = addresses[*issue.activeLanes()];
    uint64_t differences = 0;
    if (!std::has_single_bit(issue.active))
      for (unsigned lane = 0; lane < kWarpSize; ++lane)
        differences |= ifAmong(issue.active, lane, addresses[lane] ^ first);
    if (differences == 0 && !isObserved(issue) && Body::apply(issue, issue.active, first)) return;
    for (const unsigned lane : issue.activeLanes())
      Body::apply(issue, kLaneBits[lane], addresses[lane]);
  }
};

struct InitMbarrier {
  static bool apply(const Issue& issue, LaneMask lanes, uint64_t address) {
    const auto lane = unsigned(std::bit_width(lanes)) - 1;
    const uint32_t arrivals = issue.source<uint32_t>(1)[lane];
    if (arrivals == 0 || arrivals > Mbarrier::kMaxCount)
      issue.fail(
          KernelFault::Kind::IllegalInstruction, lane,
          fmt::format("an mbarrier must expect from 1 to 2^20 - 1 arrivals, not {}", arrivals));
    Mbarrier& mbarrier = ownMbarrierAt(issue, lane, address);
    const uint64_t tag = mbarrier.tag == Mbarrier::kTag ? kInvertedTag : Mbarrier::kTag;
    mbarrier = {0, arrivals & Mbarrier::kMaxCount, arrivals & Mbarrier::kMaxCount, 0,
                tag & kTagBits};
    announce(issue, SyncEvent::MbarrierInit, lane, &mbarrier);
    return true;
  }
};

/// What an instruction's `count` counts.
enum class Counted : uint8_t {
  Arrivals,
  BytesWithArrival,  ///< `arrive.expect_tx`
  ExpectedBytes,
  CompleteBytes,
};

template <Counted What>
struct UpdateMbarrier {
  static constexpr bool kArrives = What == Counted::Arrivals || What == Counted::BytesWithArrival;

  /// Returns false, having done nothing, if the phase may complete before the last of the lanes.
  static bool apply(const Issue& issue, LaneMask lanes, uint64_t address) {
    const Operation& operation = issue.operation();
    const unsigned first = *SetBits(lanes);
    Mbarrier& mbarrier = locateMbarrier(issue, first, reinterpret_cast<const void*>(address));
    const uint32_t* counts = operation.sources.size() > 1 ? issue.source<uint32_t>(1) : nullptr;
    const MbarrierUpdate update = sumOf(operation, lanes, counts);
    if (!std::has_single_bit(lanes) &&
        (mbarrier.pending == 0 || update.arrivals > mbarrier.pending))
      return false;
    const Mbarrier before = mbarrier;
    if (operation.opcode() == Opcode::CpAsyncArrive) {
      announce(issue, SyncEvent::CopiesArrive, first, &mbarrier);
      // The copies are complete, so without `.noinc` the increment and the arrival cancel.
      if (!operation.has(Modifier::Noinc)) return true;
    } else if (kArrives) {
      announce(issue, SyncEvent::MbarrierArrive, first, &mbarrier);
    }
    applyUpdate(issue, first, mbarrier, update);
    if (!operation.results.empty()) returnStates(issue, lanes, before, counts);
    return true;
  }

  static MbarrierUpdate sumOf(const Operation& operation, LaneMask lanes, const uint32_t* counts) {
    const auto laneCount = uint64_t(std::popcount(lanes));
    uint64_t sum = counts != nullptr ? 0 : laneCount;
    if (counts != nullptr)
      for (unsigned lane = 0; lane < kWarpSize; ++lane) sum += ifAmong(lanes, lane, counts[lane]);
    const bool drops = operation.opcode() == Opcode::MbarrierDrop;
    if (What == Counted::Arrivals) return {sum, 0, drops};
    return {kArrives ? laneCount : 0, What == Counted::CompleteBytes ? -int64_t(sum) : int64_t(sum),
            drops};
  }

  /// Only `mbarrier.pending_count`, which needs `.noComplete`, sees more of a state than its phase.
  static void returnStates(const Issue& issue, LaneMask lanes, Mbarrier before,
                           const uint32_t* counts) {
    auto* states = issue.result<uint64_t>();
    auto state = std::bit_cast<uint64_t>(before);
    if (!issue.operation().has(Modifier::NoComplete))
      return setLanes(states, lanes, [state](unsigned) { return state; });
    const auto arrive = [&](unsigned lane) {
      states[lane] = std::exchange(state, state - (uint64_t{counts[lane]} << kPendingShift));
    };
    if (lanes == kAllLanes) {
#pragma GCC unroll 32
      for (unsigned lane = 0; lane < kWarpSize; ++lane) arrive(lane);
    } else {
      for (const unsigned lane : SetBits(lanes)) arrive(lane);
    }
  }
};

/// `test_wait` and `try_wait`. The phase is the lowest bit of both a state and a parity.
template <class State>
struct TestMbarrier {
  static bool apply(const Issue& issue, LaneMask lanes, uint64_t address) {
    const unsigned first = *SetBits(lanes);
    const Mbarrier& mbarrier = ownMbarrierAt(issue, first, address);
    const auto* states = issue.source<State>(1);
    auto* results = issue.result<Predicate>();
    const auto current = State(std::bit_cast<uint64_t>(mbarrier));
    setLanes(results, lanes, [&](unsigned lane) {
      const uint64_t changes = states[lane] ^ current;
      return Predicate((changes | (changes >> kTagShift & changes >> (kTagShift + 1))) & 1);
    });
    const bool havePassed =
        std::has_single_bit(lanes) ? results[first] != 0 : (lanes & ~maskOf(results)) == 0;
    if (havePassed) {
      announce(issue, SyncEvent::MbarrierWait, first, &mbarrier);
    } else {
      issue.block->warp(issue.warp).await(mbarrier);
    }
    return true;
  }
};

template <class Body>
Handler onMbarriers() {
  return forThisCpu<ForEachMbarrier<Body>>();
}

}  // namespace

std::string Mbarrier::describeOutstanding() const {
  if (!isInitialised(*this)) return "is not initialised";
  std::string arrivals = "lacks " + counted(pending, "arrival");
  if (transactions == 0) return arrivals;
  const std::string bytes = counted(uint64_t(std::abs(int64_t{transactions})), "byte");
  return transactions > 0 ? fmt::format("{} and {}", arrivals, bytes)
                          : fmt::format("{}, and has had {} more than it expects", arrivals, bytes);
}

Mbarrier& locateMbarrier(const Issue& issue, unsigned lane, const void* address) {
  const SharedPlace place =
      locateShared(issue, lane, address, sizeof(Mbarrier), sizeof(Mbarrier), kMbarrierName);
  auto& mbarrier = *reinterpret_cast<Mbarrier*>(place.host());
  if (!isInitialised(mbarrier)) [[unlikely]]
    issue.fail(KernelFault::Kind::IllegalInstruction, lane,
               fmt::format("the mbarrier at shared address {:#x} of {} is not initialised",
                           place.offset, place.block->describe()));
  return mbarrier;
}

void arriveAt(const Issue& issue, unsigned lane, Mbarrier& mbarrier, uint32_t arrivals) {
  applyUpdate(issue, lane, mbarrier, {arrivals});
}

void completeTransactions(const Issue& issue, unsigned lane, Mbarrier& mbarrier, uint32_t bytes) {
  applyUpdate(issue, lane, mbarrier, {0, -int64_t{bytes}});
}

Handler mbarrierHandler(const Operation& operation) {
  switch (operation.opcode()) {
  case Opcode::MbarrierPending:
    return lanewise<uint32_t, uint64_t>(
        [](uint64_t state) { return state >> kPendingShift & Mbarrier::kMaxCount; });
  case Opcode::MbarrierInit: return onMbarriers<InitMbarrier>();
  case Opcode::MbarrierExpect: return onMbarriers<UpdateMbarrier<Counted::ExpectedBytes>>();
  case Opcode::MbarrierComplete: return onMbarriers<UpdateMbarrier<Counted::CompleteBytes>>();
  case Opcode::MbarrierArrive:
  case Opcode::MbarrierDrop:
  case Opcode::CpAsyncArrive:
    return operation.has(Modifier::ExpectTx)
               ? onMbarriers<UpdateMbarrier<Counted::BytesWithArrival>>()
               : onMbarriers<UpdateMbarrier<Counted::Arrivals>>();
  case Opcode::MbarrierTest:
  case Opcode::MbarrierTry:
    return operation.state().bits == 64 ? onMbarriers<TestMbarrier<uint64_t>>()
                                        : onMbarriers<TestMbarrier<uint32_t>>();
  default: return nullptr;
  }
}

}  // namespace ocelot::emulator
