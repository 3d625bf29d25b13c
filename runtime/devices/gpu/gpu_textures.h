#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "runtime/devices/gpu/array_mirror.h"

namespace ocelot::runtime {

/// The driver's twin of each texture and surface object. Kernels look up its handle by ours.
class GpuTextures {
 public:
  explicit GpuTextures(Driver& driver) : driver_(driver) {}

  /// `array` is empty for a texture in linear memory.
  void add(uint64_t handle, const emulator::Texture& texture, std::optional<ArrayTraits> array);
  void remove(uint64_t handle);

  /// Brings the mirrors up to date, and returns the address of the table of handles.
  CUdeviceptr prepare();
  /// Copies what a kernel may have written through surfaces back to the arrays.
  void collectSurfaces();

  /// Runs something that writes this memory.
  void update(std::span<const std::byte> memory, const std::function<void()>& write);
  /// Any array may have changed.
  void invalidate();
  /// The memory is about to be freed.
  void forget(std::span<const std::byte> memory);

 private:
  struct Twin {
    uint64_t handle = 0;
    bool isSurface = false;
    std::shared_ptr<ArrayMirror> mirror;
  };

  std::shared_ptr<ArrayMirror> mirrorFor(const emulator::Texture& texture, ArrayTraits traits);
  /// Returns whether any mirror has that memory.
  bool demote(std::span<const std::byte> memory, ArrayMirror::State state);
  CUdeviceptr table();

  Driver& driver_;
  std::mutex mutex_;
  CUdeviceptr table_ = 0;
  std::map<uint64_t, Twin> twins_;
};

}  // namespace ocelot::runtime
