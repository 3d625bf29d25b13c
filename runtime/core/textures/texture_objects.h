#pragma once

#include <texture_types.h>

#include <algorithm>
#include <deque>

#include "runtime/core/context/work_queue.h"
#include "runtime/core/textures/arrays.h"

namespace ocelot::runtime {

/// A texture or surface object, as the program described it and as kernels see it.
struct TextureObject {
  bool isSurface() const { return described.kind == emulator::Texture::Kind::Surface; }

  Context* owner = nullptr;
  cudaResourceDesc resource{};
  cudaTextureDesc sampling{};
  std::optional<cudaResourceViewDesc> view{};
  emulator::Texture described{};
};

/// The texture and surface objects of all contexts. As on a GPU, a handle is an index into one
/// table, which kernels read without a lock.
class TextureObjects {
 public:
  TextureObjects(const Memory& memory, const Arrays& arrays);

  uint64_t addTexture(Context& context, const cudaResourceDesc& resource,
                      const cudaTextureDesc& sampling,
                      const std::optional<cudaResourceViewDesc>& view);
  uint64_t addSurface(Context& context, const cudaResourceDesc& resource);
  TextureObject find(uint64_t handle, bool isSurface);
  /// The object stays in the table until the work that is already queued has finished.
  /// A handle that names nothing is ignored, as on a GPU. COLMAP destroys uninitialised ones.
  void remove(uint64_t handle, bool isSurface);
  /// The context must be idle.
  void removeAllOf(const Context& owner);

  /// Returns null for a bad handle.
  const emulator::Texture* forKernel(uint64_t handle) const {
    return handle < kCapacity ? slot(handle).load(std::memory_order_acquire) : nullptr;
  }

 private:
  static constexpr uint64_t kCapacity = 1 << 20;
  using Objects = std::map<uint64_t, TextureObject>;

  struct Removed {
    Objects::node_type entry;
    std::vector<Marker> users;
  };

  std::atomic_ref<const emulator::Texture*> slot(uint64_t handle) const {
    return std::atomic_ref(reinterpret_cast<const emulator::Texture**>(slots_.start())[handle]);
  }
  uint64_t add(TextureObject object);
  Objects::iterator locate(uint64_t handle, bool isSurface);
  /// Frees the handles of removed objects that no queued work can still use.
  void recycle();

  const Memory& memory_;
  const Arrays& arrays_;
  Reservation slots_;
  std::mutex mutex_;
  Objects objects_;
  std::deque<Removed> removed_;
  RangeAllocator handles_{1, kCapacity - 1};
};

}  // namespace ocelot::runtime
