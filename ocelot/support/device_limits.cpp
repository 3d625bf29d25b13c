#include "ocelot/support/device_limits.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "ocelot/support/bits.h"

namespace ocelot {
namespace {

constexpr unsigned kThreadsPerWarp = 32;
constexpr unsigned kLargestBlock = 1024;
/// A multiprocessor divides its registers equally among this many warp schedulers.
constexpr unsigned kWarpSchedulers = 4;

// The columns are the capability; a multiprocessor's threads, thread blocks and shared memory; the
// ratio of the precisions; and where they are fewer than usual, a thread block's registers.
constexpr auto kCapabilities = std::to_array<CapabilityLimits>({
    {50, 2048, 32, 64 << 10, 32},            // Maxwell
    {52, 2048, 32, 96 << 10, 32},            // Maxwell
    {53, 2048, 32, 64 << 10, 32, 32 << 10},  // Tegra X1
    {60, 2048, 32, 64 << 10, 2},             // Pascal
    {61, 2048, 32, 96 << 10, 32},            // Pascal
    {62, 2048, 32, 64 << 10, 32, 32 << 10},  // Tegra X2
    {70, 2048, 32, 96 << 10, 2},             // Volta
    {72, 2048, 32, 96 << 10, 32},            // Xavier
    {75, 1024, 16, 64 << 10, 32},            // Turing
    {80, 2048, 32, 164 << 10, 2},            // Ampere
    {86, 1536, 16, 100 << 10, 64},           // Ampere
    {87, 1536, 16, 164 << 10, 64},           // Orin
    {88, 1536, 16, 100 << 10, 64},           // Ampere
    {89, 1536, 24, 100 << 10, 64},           // Ada
    {90, 2048, 32, 228 << 10, 2},            // Hopper
    {100, 2048, 32, 228 << 10, 2},           // Blackwell
    {101, 1536, 24, 228 << 10, 64},          // Thor, as CUDA 12 numbers it
    {103, 2048, 32, 228 << 10, 64},          // Blackwell
    {107, 1024, 16, 228 << 10, 2},           // The ratio is assumed to be that of 10.0
    {110, 1536, 24, 228 << 10, 64},          // Thor
    {120, 1536, 24, 100 << 10, 64},          // Blackwell
    {121, 1536, 24, 100 << 10, 64},          // Blackwell
});

unsigned registersPerWarp(unsigned registers) {
  constexpr unsigned kGranularity = 256;
  return alignUp(std::max(registers, 1U) * kThreadsPerWarp, kGranularity);
}

unsigned warpsFor(unsigned threads) { return alignUp(threads, kThreadsPerWarp) / kThreadsPerWarp; }

/// The least shared memory of at least `bytes` that a multiprocessor can keep from its cache.
unsigned carveoutHolding(const CapabilityLimits& limits, unsigned bytes) {
  constexpr auto kKibibytes = std::to_array<unsigned>({0, 8, 16, 32, 64, 100, 132, 164, 196});
  if (limits.computeCapability < 70) return limits.sharedPerMultiprocessor;
  if (limits.computeCapability == 75) bytes = std::max(bytes, 32U << 10);
  for (const unsigned size : kKibibytes)
    if (size << 10 >= bytes) return std::min(size << 10, limits.sharedPerMultiprocessor);
  return limits.sharedPerMultiprocessor;
}

}  // namespace

unsigned CapabilityLimits::reservedSharedPerBlock() const {
  return computeCapability >= 80 ? 1 << 10 : 0;
}

unsigned CapabilityLimits::maxSharedPerBlock() const {
  return computeCapability >= 70 ? sharedPerMultiprocessor - reservedSharedPerBlock()
                                 : kDefaultSharedPerBlock;
}

unsigned CapabilityLimits::maxThreadsWith(unsigned registers) const {
  const unsigned perScheduler = registersPerBlock / kWarpSchedulers / registersPerWarp(registers);
  return std::min(perScheduler * kWarpSchedulers * kThreadsPerWarp, kLargestBlock);
}

unsigned CapabilityLimits::blocksByThreads(unsigned threads) const {
  return std::min(blocksPerMultiprocessor,
                  threadsPerMultiprocessor / kThreadsPerWarp / warpsFor(threads));
}

unsigned CapabilityLimits::blocksByRegisters(unsigned registers, unsigned threads) const {
  if (threads > maxThreadsWith(registers)) return 0;
  // 6.0 has only two schedulers, although it limits a thread block as if it had four.
  const unsigned schedulers = computeCapability == 60 ? 2 : kWarpSchedulers;
  return kRegistersPerMultiprocessor / schedulers / registersPerWarp(registers) * schedulers /
         warpsFor(threads);
}

unsigned CapabilityLimits::blocksByShared(unsigned bytes, std::optional<unsigned> carveout) const {
  const unsigned granularity = computeCapability >= 80 ? 128 : 256;
  const unsigned allocated = alignUp(bytes + reservedSharedPerBlock(), granularity);
  if (allocated == 0) return blocksPerMultiprocessor;
  const unsigned preferred = sharedPerMultiprocessor * carveout.value_or(100) / 100;
  return carveoutHolding(*this, std::max(preferred, allocated)) / allocated;
}

std::span<const CapabilityLimits> knownCapabilities() { return kCapabilities; }

const CapabilityLimits& limitsOfCapability(unsigned computeCapability) {
  const auto* above = std::ranges::upper_bound(kCapabilities, computeCapability, {},
                                               &CapabilityLimits::computeCapability);
  return above == kCapabilities.begin() ? *above : *std::prev(above);
}

std::string capabilityText(unsigned computeCapability) {
  return fmt::format("{}.{}", computeCapability / 10, computeCapability % 10);
}

}  // namespace ocelot
