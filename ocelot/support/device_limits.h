#pragma once

// What a compute capability fixes for every GPU that has it, and the occupancy that follows. The
// figures are those of the CUDA Programming Guide's tables, and the arithmetic must give what
// NVIDIA's cuda_occupancy.h does.
//
//     const CapabilityLimits& ada = limitsOfCapability(89);
//     ada.maxThreadsWith(105)              512: a kernel of 105 registers cannot launch more
//     ada.blocksByRegisters(105, 128)      4 such thread blocks fit in a multiprocessor

#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace ocelot {

inline constexpr unsigned kMaxRegistersPerThread = 255;
inline constexpr unsigned kRegistersPerMultiprocessor = 64 << 10;
/// The shared memory that a thread block may use without opting in to more.
inline constexpr unsigned kDefaultSharedPerBlock = 48 << 10;
/// The unit in which a GPU's caches and memory transfer data.
inline constexpr unsigned kSectorBytes = 32;

struct CapabilityLimits {
  unsigned computeCapability;  ///< 86 for 8.6
  unsigned threadsPerMultiprocessor;
  unsigned blocksPerMultiprocessor;
  unsigned sharedPerMultiprocessor;
  unsigned singleToDoubleRatio;  ///< Of the two precisions' throughputs
  unsigned registersPerBlock = kRegistersPerMultiprocessor;

  /// The shared memory that the driver keeps for itself in each thread block.
  unsigned reservedSharedPerBlock() const;
  unsigned maxSharedPerBlock() const;
  /// The largest thread block that has room for this many registers in each thread.
  unsigned maxThreadsWith(unsigned registers) const;

  /// How many thread blocks a multiprocessor holds, if only one resource limits them.
  unsigned blocksByThreads(unsigned threads) const;
  unsigned blocksByRegisters(unsigned registers, unsigned threads) const;
  /// `carveout` is the percentage of the shared memory that the kernel prefers to keep from the
  /// cache.
  unsigned blocksByShared(unsigned bytes, std::optional<unsigned> carveout = std::nullopt) const;
};

/// Every capability that Ocelot knows, in ascending order.
std::span<const CapabilityLimits> knownCapabilities();

/// An unknown capability has the limits of the nearest one below it.
const CapabilityLimits& limitsOfCapability(unsigned computeCapability);

/// Such as `8.6` for 86.
std::string capabilityText(unsigned computeCapability);

}  // namespace ocelot
