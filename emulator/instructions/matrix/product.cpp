#include "emulator/instructions/matrix/product.h"

#include "emulator/executable.h"
#include "emulator/instructions/matrix/general_product.h"
#include "emulator/instructions/small_floats.h"

namespace ocelot::emulator {
namespace {

constexpr uint64_t kEachChunk = 0x1111'1111'1111'1111;

/// The bytes that one chunk of a sparse A stores.
unsigned chunkBytesOf(const ProductForm& form) { return bitsOf(form.a) >= 16 ? 4 : 2; }

unsigned chunksPerRow(const ProductForm& form) {
  return form.depthTiles / 2 * kLineBytes / chunkBytesOf(form);
}

/// The lowest bit of each chunk whose indices are not ascending, or for tf32 neither 0b0100 nor
/// 0b1110.
uint64_t irregularChunks(const ProductForm& form, uint64_t metadata) {
  const uint64_t lower = metadata & 3 * kEachChunk;
  const uint64_t upper = metadata >> 2 & 3 * kEachChunk;
  const uint64_t isRegular = form.a == Type::Tf32 ? ~lower & upper & ~(lower ^ upper) >> 1
                                                  : (upper + (3 * kEachChunk - lower)) >> 2;
  return ~isRegular & kEachChunk & lowBits(4 * chunksPerRow(form));
}

/// Calls `test(row, chunk, indices)` for the irregular chunks that hold more than zeros, and tells
/// whether it held for any.
template <class Test>
bool anyIrregularChunk(const ProductForm& form, const ProductOperands& operands, Test test) {
  const unsigned chunkBytes = chunkBytesOf(form);
  for (unsigned row = 0; row < kTileLines * form.rowTiles; ++row) {
    for (uint64_t left = irregularChunks(form, operands.metadata[row]); left != 0;
         left &= left - 1) {
      const auto chunk = unsigned(std::countr_zero(left)) / 4;
      const unsigned byte = chunk * chunkBytes;
      uint32_t stored = 0;
      std::memcpy(&stored,
                  operands.a[byte / kLineBytes * form.rowTiles + row / kTileLines] +
                      row % kTileLines * kLineBytes + byte % kLineBytes,
                  chunkBytes);
      if (stored != 0 && test(row, chunk, unsigned(operands.metadata[row] >> (4 * chunk) & 15)))
        return true;
    }
  }
  return false;
}

/// An infinity or a NaN has all the bits of a certain field set, so adding one to that field
/// carries into the sign.
bool isFiniteThroughout(Type type, Tiles tiles, size_t count) {
  uint32_t field = 0;
  uint32_t signs = 0x80808080;
  switch (type) {
  case Type::E4m3: field = 0x7F7F7F7F; break;
  case Type::E5m2: field = 0x7C7C7C7C; break;
  case Type::F16: field = 0x7C007C00, signs = 0x80008000; break;
  case Type::Bf16: field = 0x7F807F80, signs = 0x80008000; break;
  case Type::Tf32: field = 0x7F800000, signs = 0x80000000; break;
  default: return true;
  }
  const uint32_t ones = field & ~(field << 1);
  uint32_t carries = 0;
  for (size_t tile = 0; tile < count; ++tile) {
    const auto* words = reinterpret_cast<const uint32_t*>(tiles[tile]);
    for (unsigned lane = 0; lane < kWarpSize; ++lane) carries |= (words[lane] & field) + ones;
  }
  return (carries & signs) == 0;
}

bool areModerate(std::span<const LineScales> lines, unsigned count) {
  constexpr float kLargest = 0x1p100F;
  return std::ranges::none_of(lines, [=](const LineScales& line) {
    return std::ranges::any_of(std::span(line.ofBlock).first(count),
                               [](float scale) { return scale > kLargest; });
  });
}

}  // namespace

MicroKernels fastestMicroKernelsFor(const ProductForm& form) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") &&
      form.rowTiles % 2 == 0 && (form.d != Type::S32 || __builtin_cpu_supports("avx512vnni"))) {
    // Only AMD's cores do as many dot products of bf16 in a cycle as fused multiply-adds.
    return avx512MicroKernelsFor(form,
                                 __builtin_cpu_supports("avx512bf16") && __builtin_cpu_is("amd"));
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return avx2MicroKernelsFor(form);
#endif
  return baselineMicroKernelsFor(form);
}

std::optional<TensorCore> tensorCoreFor(const Issue& issue, const ProductForm& form) {
  const unsigned capability = issue.launch->executable->kernel().exactCapability;
  const auto isModelled = [](Type factor) {
    return factor == Type::E4m3 || factor == Type::E5m2 || factor == Type::F16 ||
           factor == Type::Bf16 || factor == Type::Tf32;
  };
  if (capability == 0 || !isModelled(form.a) || !isModelled(form.b) || form.scalesPerLine != 0)
    return std::nullopt;
  const Opcode opcode = issue.operation().opcode();
  return TensorCore(capability, form.a, form.b, form.d,
                    opcode == Opcode::Mma || opcode == Opcode::WmmaMma
                        ? TensorCore::Instruction::OfWarp
                        : TensorCore::Instruction::Asynchronous);
}

bool suitsMicroKernel(const ProductForm& form, const ProductOperands& operands) {
  if (form.isSparse &&
      (anyIrregularChunk(form, operands, [](unsigned, unsigned, unsigned) { return true; }) ||
       !isFiniteThroughout(form.b, operands.b, size_t{form.columnTiles} * form.depthTiles)))
    return false;
  return form.scalesPerLine == 0 ||
         (areModerate({operands.scalesOfA, size_t{kTileLines} * form.rowTiles},
                      form.scalesPerLine) &&
          areModerate({operands.scalesOfB, size_t{kTileLines} * form.columnTiles},
                      form.scalesPerLine));
}

void multiply(const Issue& issue, const ProductForm& form, MicroKernel kernel,
              const ProductOperands& operands) {
  const std::optional<TensorCore> core = tensorCoreFor(issue, form);
  if (!core && suitsMicroKernel(form, operands)) return kernel(form, operands);
  multiplyByElements(MmaFragments(form), form, operands, core ? &*core : nullptr);
}

// Four lanes have the metadata of rows r and r + 8. With wide elements each lane has four chunks of
// both rows, and with narrow ones eight chunks of one.
RowMetadata metadataInLanes(const ProductForm& form, const uint32_t* lanes, unsigned selector) {
  const unsigned contributors = chunksPerRow(form) / 4;
  const bool isWide = bitsOf(form.a) >= 16;
  RowMetadata rows{};
  for (unsigned row = 0; row < kTileLines; ++row) {
    for (unsigned rank = 0; rank < contributors; ++rank) {
      const uint64_t word = lanes[4 * row + (selector * contributors + rank) % 4];
      if (isWide) {
        rows[row] |= (word & 0xFFFF) << (16 * rank);
        rows[row + kTileLines] |= word >> 16 << (16 * rank);
      } else {
        rows[row + rank % 2 * kTileLines] |= word << (rank / 2 * 32);
      }
    }
  }
  return rows;
}

void requireValidMetadata(const Issuer& issuer, const ProductForm& form,
                          const ProductOperands& operands) {
  anyIrregularChunk(form, operands, [&](unsigned row, unsigned chunk, unsigned indices) {
    if (form.a == Type::Tf32 || indices / 4 == indices % 4)
      issuer.fail("has the invalid sparsity metadata {:#06b}, for chunk {} of its warp's row {}",
                  indices, chunk, row);
    return false;
  });
}

LineScales decodeScales(uint64_t bytes, unsigned count, Type type) {
  LineScales scales{};
  for (unsigned block = 0; block < count; ++block) {
    const auto bits = uint32_t(bytes >> (8 * block) & 0xFF);
    // Only the smallest ue8m0 and its NaN are no normal f32.
    if (type == Type::Ue8m0 && bits % 0xFF == 0) {
      scales.ofBlock[block] = float(decodeFloat(bits, type));
    } else {
      scales.ofBlock[block] = std::bit_cast<float>(
          type == Type::Ue8m0 ? bits << 23 : widenSmallFloat<4, 3, float>(bits & 0x7F));
    }
  }
  return scales;
}

}  // namespace ocelot::emulator
