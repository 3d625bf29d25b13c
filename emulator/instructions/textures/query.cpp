// `txq`, `suq` and `istypep`.

#include "emulator/instructions/handlers.h"
#include "emulator/instructions/textures/objects.h"
#include "emulator/instructions/textures/texels.h"
#include "ocelot/support/error.h"

namespace ocelot::emulator {
namespace {

// CUDA has no numbers for channel types and orders, so these are OpenCL's, from the PTX manual.
uint32_t channelDataType(const Texture& texture) {
  constexpr uint32_t kSnormInt8 = 0x10D0;
  constexpr uint32_t kUnormInt8 = 0x10D2;
  constexpr uint32_t kSignedInt8 = 0x10D7;
  constexpr uint32_t kUnsignedInt8 = 0x10DA;
  constexpr uint32_t kHalfFloat = 0x10DD;
  // Each wider type follows the one of half its size.
  const auto doublings = uint32_t(std::countr_zero(texture.format.channelBytes));
  if (texture.format.kind == TexelFormat::Kind::Float) return kHalfFloat + doublings - 1;
  const bool isSigned = texture.format.kind == TexelFormat::Kind::Signed;
  if (texture.kind != Texture::Kind::Surface && texture.readsFloats())
    return (isSigned ? kSnormInt8 : kUnormInt8) + doublings;
  return (isSigned ? kSignedInt8 : kUnsignedInt8) + doublings;
}

uint32_t channelOrder(const TexelFormat& format) {
  constexpr uint32_t kR = 0x10B0;
  constexpr uint32_t kRg = 0x10B2;
  constexpr uint32_t kRgba = 0x10B5;
  if (format.channels == 1) return kR;
  return format.channels == 2 ? kRg : kRgba;
}

uint32_t addressMode(const Sampler& sampler, unsigned axis) {
  enum Mode : uint8_t { Wrap, Mirror, ClampOgl, ClampToEdge, ClampToBorder };
  const Sampler::Addressing addressing = sampler.addressing[axis];
  if (addressing == Sampler::Addressing::Border) return ClampToBorder;
  if (addressing == Sampler::Addressing::Clamp || !sampler.hasNormalizedCoordinates)
    return ClampToEdge;
  return addressing == Sampler::Addressing::Wrap ? Wrap : Mirror;
}

uint32_t attributeOf(const Texture& texture, const Image& level, Modifier query) {
  switch (query) {
  case Modifier::Width: return level.size[0];
  case Modifier::Height: return level.size[1];
  case Modifier::Depth: return texture.dimensions == 3 ? level.size[2] : 1;
  case Modifier::ArraySize: return texture.isLayered ? layerCount(texture) : 0;
  case Modifier::ChannelDataType: return channelDataType(texture);
  case Modifier::ChannelOrder: return channelOrder(texture.format);
  case Modifier::NumMipmapLevels:
    return texture.levels.size() > 1 ? uint32_t(texture.levels.size()) : 0;
  case Modifier::NormalizedCoords: return texture.sampler.hasNormalizedCoordinates ? 1 : 0;
  case Modifier::FilterMode: return texture.sampler.isLinear ? 1 : 0;
  case Modifier::AddrMode0: return addressMode(texture.sampler, 0);
  case Modifier::AddrMode1: return addressMode(texture.sampler, 1);
  case Modifier::AddrMode2: return addressMode(texture.sampler, 2);
  // No texture has several samples, and every surface is an array.
  case Modifier::NumSamples:
  case Modifier::MemoryLayout: return 0;
  default: throw InternalError("a query names an attribute");
  }
}

template <class T>
void fillResult(const Issue& issue, LaneMask lanes, T value) {
  Lanes<T> values;
  values.fill(value);
  copyLanes(lanes, issue.result<T>(), values.data());
}

template <ObjectKind Kind>
struct Query {
  static void run(const Issue& issue) {
    ptx::Mnemonic mnemonic = issue.operation().mnemonic;
    const bool hasLevel = mnemonic.has(Modifier::Level);
    if (hasLevel) mnemonic.remove(Modifier::Level);
    const Modifier attribute = mnemonic.modifiers()[0];
    forEachObject(issue, Kind, [&](const Texture& object, LaneMask lanes) {
      if (!hasLevel)
        return fillResult(issue, lanes, attributeOf(object, object.levels[0], attribute));
      const auto* wanted = issue.source<int32_t>(OperandName::LevelOfDetail);
      const auto coarsest = int32_t(object.levels.size()) - 1;
      Indices levels;
      for (unsigned lane = 0; lane < kWarpSize; ++lane)
        levels[lane] = std::min(std::max(wanted[lane], 0), coarsest);
      forEachDistinct(levels.data(), lanes, [&](int32_t level, LaneMask atLevel) {
        fillResult(issue, atLevel, attributeOf(object, object.levels[level], attribute));
      });
    });
  }
};

struct TestType {
  static void run(const Issue& issue) {
    const Type type = issue.operation().type();
    const ObjectKind kind = type == Type::Surfref ? ObjectKind::Surface : ObjectKind::Texture;
    forEachDistinct(issue.source<uint64_t>(OperandName::Handle), issue.active,
                    [&](uint64_t /*handle*/, LaneMask lanes) {
                      const bool exists = findObject(issue, *SetBits(lanes), kind) != nullptr;
                      fillResult(issue, lanes, Predicate{exists && type != Type::Samplerref});
                    });
  }
};

}  // namespace

Handler queryHandler(const Operation& operation) {
  switch (operation.opcode()) {
  case Opcode::Txq: return forThisCpu<Query<ObjectKind::Texture>>();
  case Opcode::Suq: return forThisCpu<Query<ObjectKind::Surface>>();
  case Opcode::Istypep: return forThisCpu<TestType>();
  default: return nullptr;
  }
}

}  // namespace ocelot::emulator
