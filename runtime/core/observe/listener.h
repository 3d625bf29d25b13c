#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>

namespace ocelot::runtime {

struct Allocation;
struct Copy;
struct Fill;

using Clock = std::chrono::steady_clock;

/// Hears what happens to memory outside kernels. Any thread may call it, with no lock of
/// `Memory` held.
class Listener {
 public:
  virtual ~Listener() = default;

  virtual void onAllocation(const Allocation& /*allocation*/) {}
  /// Comes before the addresses can be used again.
  virtual void onRelease(const Allocation& /*allocation*/) {}
  /// The program tried to free what is not the start of an allocation of the right kind.
  virtual void onBadRelease(const void* /*address*/) {}
  /// These lie inside internal allocations.
  virtual void onVariable(std::string_view /*name*/, const std::byte* /*start*/, uint64_t /*size*/,
                          bool /*isConstant*/) {}
  virtual void onHeapAllocation(const void* /*start*/, uint64_t /*size*/) {}
  virtual void onHeapRelease(const void* /*start*/) {}

  /// A copy or fill is about to be checked against this range, on the thread that asked for it.
  virtual void onRangeRequested(const void* /*start*/, uint64_t /*size*/, bool /*isWritten*/) {}
  /// These have just been carried out.
  virtual void onCopy(const Copy& /*copy*/, Clock::time_point /*start*/) {}
  virtual void onFill(const Fill& /*fill*/, Clock::time_point /*start*/) {}
};

}  // namespace ocelot::runtime
