#pragma once

#include <map>

#include "runtime/devices/device.h"
#include "runtime/devices/gpu/gpu_textures.h"

namespace ocelot::runtime {

/// An NVIDIA GPU. What the driver refuses is a DriverError.
class Gpu final : public Device {
 public:
  enum class Storage : uint8_t { Private, Managed, Pinned };

  /// Throws InputError.
  explicit Gpu(const Settings& settings);

  const DeviceLimits& limits() const override { return limits_; }
  std::unique_ptr<DeviceKernel> load(const KernelRequest& request) override;
  std::shared_ptr<std::byte> allocateShared(size_t size) override;
  void prepareForExit() override {}

  /// Throws std::bad_alloc.
  std::byte* allocate(Storage storage, uint64_t size, uint64_t alignment);
  void release(std::byte* start) noexcept;

  /// Whether kernels may also run on the CPU. No memory is then private to the GPU.
  const bool sharesMemory;
  Driver driver;
  GpuTextures textures{driver};

 private:
  struct Block {
    Storage storage;
    std::byte* start;
    uint64_t size;
  };

  Block take(Storage storage, uint64_t size) const;
  void giveBack(const Block& block) const noexcept;

  DeviceLimits limits_;
  std::mutex mutex_;
  std::map<const void*, Block> blocks_;  ///< By the aligned address that was handed out
};

}  // namespace ocelot::runtime
