#pragma once

// How fast a GPU's parts work, in the terms of the estimate (estimate.h). The throughputs of
// instructions and the caches' sizes are those of the CUDA Programming Guide. NVIDIA publishes no
// latencies, so those are round figures that stand for all generations.

#include "ocelot/support/device_limits.h"
#include "ocelot/support/device_models.h"

namespace ocelot::instrument {

/// The units of a multiprocessor that execute instructions.
enum class Unit : uint8_t { Float, Integer, Double, Special, LoadStore, Tensor, Control };
inline constexpr size_t kUnitCount = 7;

/// In clock cycles.
namespace latency {
inline constexpr double kArithmetic = 4.5;
inline constexpr double kSpecial = 20;
inline constexpr double kBranch = 12;
inline constexpr double kBarrier = 30;
inline constexpr double kShared = 26;
inline constexpr double kTensor = 33;
inline constexpr double kL1 = 35;
inline constexpr double kL2 = 220;
inline constexpr double kDram = 520;
}  // namespace latency

inline constexpr unsigned kLineBytes = 128;
inline constexpr double kSchedulers = 4;

struct GpuRates {
  explicit GpuRates(const DeviceModel& device)
      : model(device), limits(limitsOfCapability(device.computeCapability)) {}

  /// The cycles for which one warp instruction occupies all of a multiprocessor's units of a kind.
  double cyclesFor(Unit unit) const {
    switch (unit) {
    case Unit::Float: return 32.0 / floatLanes();
    case Unit::Integer: return 0.5;
    case Unit::Double: return 32.0 * limits.singleToDoubleRatio / floatLanes();
    case Unit::Special: return 2;
    case Unit::LoadStore: return hasFastDoubles() ? 1 : 2;
    case Unit::Tensor: return 1;
    default: return 0;
    }
  }

  unsigned floatLanes() const {
    return capability() == 60 || (capability() >= 70 && capability() <= 80) ? 64 : 128;
  }
  bool hasFastDoubles() const { return limits.singleToDoubleRatio == 2; }
  /// Turing moves half of a wavefront in a cycle.
  double cyclesPerWavefront() const { return capability() == 75 ? 2 : 1; }
  /// What L1 and shared memory divide between them.
  unsigned unifiedCacheBytes() const {
    return limits.sharedPerMultiprocessor + (capability() >= 80 ? 28 << 10 : 32 << 10);
  }

  double cyclesPerNanosecond() const { return model.clockMegahertz / 1000.0; }
  double peakFlopsPerSecond() const {
    return 2e6 * floatLanes() * model.multiprocessors * model.clockMegahertz;
  }
  unsigned capability() const { return model.computeCapability; }

  const DeviceModel& model;
  const CapabilityLimits& limits;
};

}  // namespace ocelot::instrument
