#pragma once

#include "emulator/check/bounds.h"

namespace ocelot::emulator::check {

/// Follows what a kernel's calls to `malloc`, `free` and the device runtime do to the memory that
/// it may use.
class DeviceCalls {
 public:
  DeviceCalls(MemoryMap& memory, Bounds& bounds, Reporter& reporter)
      : memory_(memory), bounds_(bounds), reporter_(reporter) {}

  /// What the call will store through its first argument, if anything.
  static std::optional<Access> resultOf(const Issue& call);

  /// Comes before the call, and returns the lanes that may make it.
  LaneMask start(const Issue& call);
  /// Comes before whatever the warp does next.
  void finish() {
    if (call_.instruction != nullptr) takeResults();
  }

 private:
  bool mayFree(const Issue& call, unsigned lane);
  void takeResults();
  void adopt(const Issue& call, uint64_t block);
  SharedCallStack placeOf(const Issue& call);

  MemoryMap& memory_;
  Bounds& bounds_;
  Reporter& reporter_;
  Issue call_;
  Lanes<uint64_t> firstArguments_{};  ///< A result may overwrite their register
  std::map<const Instruction*, SharedCallStack> places_;
};

}  // namespace ocelot::emulator::check
