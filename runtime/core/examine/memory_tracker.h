#pragma once

#include "emulator/check/reporter.h"
#include "runtime/core/examine/host_stacks.h"
#include "runtime/core/observe/listener.h"

namespace ocelot::runtime {

class Platform;

/// Keeps the checkers' map of memory up to date, and finds the bugs that the host commits: bad
/// copies, bad releases and leaks.
class MemoryTracker final : public Listener {
 public:
  MemoryTracker(Platform& platform, emulator::check::MemoryMap& map, HostStacks& stacks,
                emulator::check::FindingSink& sink)
      : platform_(platform), map_(map), stacks_(stacks), sink_(sink) {}

  void onAllocation(const Allocation& allocation) override;
  void onRelease(const Allocation& allocation) override;
  void onBadRelease(const void* address) override;
  void onVariable(std::string_view name, const std::byte* start, uint64_t size,
                  bool isConstant) override;
  void onHeapAllocation(const void* start, uint64_t size) override;
  void onHeapRelease(const void* start) override;
  void onRangeRequested(const void* start, uint64_t size, bool isWritten) override;
  void onCopy(const Copy& copy, Clock::time_point start) override;
  void onFill(const Fill& fill, Clock::time_point start) override;

  void onHostPointer(const void* start, uint64_t size, bool isWritten);
  void onOrderedRelease(const void* start);
  /// For when a kernel runs unseen, and so may write anything.
  void assumeAllWritten();
  void findLeaks();

 private:
  bool isStray(const void* start, uint64_t size) const;
  bool isHeldByProgram(const emulator::check::Region& region) const;
  void checkCopyToHost(const Copy& copy, const emulator::check::Region& source);
  /// Blames the call that this thread is in, unless the finding is a leak.
  void report(records::Finding finding);

  Platform& platform_;
  emulator::check::MemoryMap& map_;
  HostStacks& stacks_;
  emulator::check::FindingSink& sink_;
};

}  // namespace ocelot::runtime
