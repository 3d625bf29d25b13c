#pragma once

#include <span>

#include "emulator/texture.h"
#include "runtime/devices/gpu/driver.h"

namespace ocelot::runtime {

CUarray_format driverFormatOf(emulator::TexelFormat format);

/// What a texture's description does not say about the array behind it.
struct ArrayTraits {
  bool isMipmapped = false;
  unsigned flags = 0;  ///< For surfaces and gathers

  bool operator==(const ArrayTraits&) const = default;
};

/// Ocelot keeps an array's texels in rows. A GPU samples from a copy in its own opaque layout.
class ArrayMirror {
 public:
  ArrayMirror(Driver& driver, const emulator::Texture& texture, ArrayTraits traits);
  ArrayMirror(const ArrayMirror&) = delete;
  ArrayMirror& operator=(const ArrayMirror&) = delete;
  ~ArrayMirror();

  bool serves(const emulator::Texture& texture, ArrayTraits traits) const;
  bool overlaps(std::span<const std::byte> memory) const;
  std::span<const std::byte> finestLevel() const;
  CUDA_RESOURCE_DESC resource() const;

  void upload() const { transfer(true); }
  void download() const { transfer(false); }

  enum class State : uint8_t { Stale, Current, Orphaned };
  State state = State::Stale;

 private:
  void transfer(bool isUpload) const;

  Driver& driver_;
  emulator::Texture texture_;
  ArrayTraits traits_;
  CUarray array_ = nullptr;
  CUmipmappedArray mipmap_ = nullptr;
};

}  // namespace ocelot::runtime
