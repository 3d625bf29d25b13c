// The addresses of surface accesses, and `sust.p`, the only access that converts its data.

#include <fmt/core.h>

#include "emulator/descriptor_use.h"
#include "emulator/instructions/handlers.h"
#include "emulator/instructions/small_floats.h"
#include "emulator/instructions/textures/objects.h"

namespace ocelot::emulator {
namespace {

/// The host address of each lane's access of `bytes` bytes to a surface.
class SurfaceAccess {
 public:
  /// Throws KernelFault if the instruction's geometry does not match the surface, or if one of
  /// `lanes` is out of bounds under `.trap`.
  SurfaceAccess(const Issue& issue, const Texture& surface, LaneMask lanes, size_t bytes) {
    const Operation& operation = issue.operation();
    // To these instructions, the faces of a cube are layers.
    const bool isLayered = surface.isLayered || surface.isCube;
    const auto geometry = TextureGeometry::of(operation.mnemonic);
    if (geometry.isLayered != isLayered)
      failOnGeometry(issue, *SetBits(lanes), isLayered ? "layered" : "not layered");

    const Image& image = surface.levels[0];
    const int sizeShift = std::countr_zero(bytes);
    const auto perRow = uint32_t(image.size[0] * surface.format.bytes() >> sizeShift);
    addresses_.fill(reinterpret_cast<uintptr_t>(image.data));
    const auto along = [&](unsigned axis) {
      return issue.source<int32_t>(OperandName::Coordinate, axis);
    };
    // A byte offset loses its low bits, which the manual allows for a misaligned access.
    addAxis(along(0), operation.has(Modifier::P) ? 0 : sizeShift, perRow, bytes);
    if (geometry.dimensions > 1) addAxis(along(1), 0, image.size[1], image.rowPitch);
    if (isLayered) {
      addAxis(issue.source<uint32_t>(OperandName::Layer), 0, image.size[2], image.slicePitch);
    } else if (geometry.dimensions > 2) {
      addAxis(along(2), 0, image.size[2], image.slicePitch);
    }

    if (DescriptorUse* use = DescriptorUse::wantedBy(issue))
      for (const unsigned lane : SetBits(operation.has(Modifier::Zero) ? lanes & ~outside_ : lanes))
        use->add(reinterpret_cast<const void*>(addresses_[lane]), bytes);
    if (operation.has(Modifier::Zero)) return;
    // An access that is wider than a row cannot be clamped into it.
    const bool clamps = operation.has(Modifier::Clamp) && perRow != 0;
    if (const LaneMask outside = lanes & outside_; outside != 0 && !clamps)
      failOutside(issue, *SetBits(outside), surface);
    outside_ = 0;
  }

  const Lanes<uint64_t>& addresses() const { return addresses_; }
  /// The lanes in which `.zero` drops the access.
  LaneMask droppedLanes() const { return outside_; }

 private:
  template <class Coordinate>
  void addAxis(const Coordinate* coordinates, int shift, uint32_t size, size_t pitch) {
    const auto last = Coordinate(size - 1);
    Lanes<uint32_t> indices;
    LaneMask outside = 0;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const Coordinate index = coordinates[lane] >> shift;
      outside |= kLaneBits[lane] & -LaneMask{uint32_t(index) >= size};
      indices[lane] = uint32_t(std::min(std::max(index, Coordinate{0}), last));
    }
    outside_ |= outside;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) addresses_[lane] += indices[lane] * pitch;
  }

  [[noreturn, gnu::noinline]] static void failOutside(const Issue& issue, unsigned lane,
                                                      const Texture& surface) {
    const auto at = [&](size_t source) { return issue.source<int32_t>(source)[lane]; };
    const size_t x = issue.operation().indexOf(OperandName::Coordinate);
    const size_t z =
        surface.isLayered || surface.isCube ? issue.operation().indexOf(OperandName::Layer) : x + 2;
    const auto& [width, height, depth] = surface.levels[0].size;
    issue.fail(KernelFault::Kind::IllegalAddress, lane,
               fmt::format("the access at ({},{},{}) is outside a surface of {} x {} x {} texels "
                           "of {} bytes",
                           at(x), at(x + 1), at(z), width, height, depth, surface.format.bytes()));
  }

  Lanes<uint64_t> addresses_;
  LaneMask outside_ = 0;
};

struct FindAddresses {
  static void run(const Issue& issue) {
    const ptx::Mnemonic& mnemonic = issue.operation().mnemonic;
    const size_t bytes = size_t{bytesOf(mnemonic.type())} * mnemonic.vectorWidth();
    forEachObject(issue, ObjectKind::Surface, [&](const Texture& surface, LaneMask lanes) {
      const SurfaceAccess access(issue, surface, lanes, bytes);
      Lanes<Predicate> holdsSigned;
      holdsSigned.fill(Predicate{surface.format.kind == TexelFormat::Kind::Signed});
      copyLanes(lanes, issue.result<uint64_t>(OperandName::Address), access.addresses().data());
      Lanes<Predicate> isInBounds;
      isInBounds.fill(1);
      for (const unsigned lane : SetBits(lanes & access.droppedLanes())) isInBounds[lane] = 0;
      copyLanes(lanes, issue.result<Predicate>(OperandName::IsInBounds), isInBounds.data());
      copyLanes(lanes, issue.result<Predicate>(OperandName::HoldsSigned), holdsSigned.data());
    });
  }
};

/// `sust.p`.
struct StoreFormatted {
  /// Rounds floats, and saturates integers.
  template <class Narrow>
  static void narrow(const uint32_t* values, TexelFormat::Kind kind, Lanes<uint32_t>& narrowed) {
    using Limits = std::numeric_limits<std::make_signed_t<Narrow>>;
    const auto convert = [&](auto each) {
      std::transform(values, values + kWarpSize, narrowed.begin(), each);
    };
    if (kind == TexelFormat::Kind::Float)
      return convert([](uint32_t value) { return narrowToHalf<float>(value); });
    if (kind == TexelFormat::Kind::Unsigned)
      return convert([](uint32_t value) { return std::min<uint32_t>(value, Narrow(~0U)); });
    convert([](uint32_t value) {
      return uint32_t(std::clamp<int32_t>(int32_t(value), Limits::min(), Limits::max()));
    });
  }

  template <class Stored>
  static void store(const Issue& issue, const Texture& surface, LaneMask lanes) {
    const TexelFormat& format = surface.format;
    const SurfaceAccess access(issue, surface, lanes, format.bytes());
    const unsigned given = issue.operation().mnemonic.vectorWidth();
    for (unsigned channel = 0; channel < std::min<unsigned>(given, format.channels); ++channel) {
      const auto* values = issue.source<uint32_t>(OperandName::Data, channel);
      Lanes<uint32_t> narrowed;
      if constexpr (sizeof(Stored) < sizeof(uint32_t)) {
        narrow<Stored>(values, format.kind, narrowed);
        values = narrowed.data();
      }
      for (const unsigned lane : SetBits(lanes & ~access.droppedLanes()))
        reinterpret_cast<Stored*>(access.addresses()[lane])[channel] = Stored(values[lane]);
    }
  }

  static void run(const Issue& issue) {
    forEachObject(issue, ObjectKind::Surface, [&](const Texture& surface, LaneMask lanes) {
      if (surface.format.channelBytes == 1) return store<uint8_t>(issue, surface, lanes);
      if (surface.format.channelBytes == 2) return store<uint16_t>(issue, surface, lanes);
      store<uint32_t>(issue, surface, lanes);
    });
  }
};

}  // namespace

Handler surfaceHandler(const Operation& operation) {
  if (operation.opcode() == Opcode::SurfaceAddress) return forThisCpu<FindAddresses>();
  return operation.opcode() == Opcode::Sust ? forThisCpu<StoreFormatted>() : nullptr;
}

}  // namespace ocelot::emulator
