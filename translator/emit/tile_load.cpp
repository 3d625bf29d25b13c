#include "translator/emit/tile_load.h"

#include "emulator/instructions/matrix/fragment_placement.h"
#include "translator/emit/lane_spacing.h"

namespace ocelot::translator {
namespace {

using emulator::FragmentPlacement;
using emulator::kTileLines;
using llvm::Value;

/// A transposed tile has elements of 16 bits.
Value* loadTile(Emitter& e, bool transposes, llvm::function_ref<Value*(unsigned)> addressOfLine) {
  llvm::Type* lineType = llvm::FixedVectorType::get(e.getInt32Ty(), emulator::kWordsInLine);
  ValueList lines;
  for (unsigned line = 0; line < kTileLines; ++line)
    lines.push_back(e.load(lineType, e.CreateIntToPtr(addressOfLine(line), e.getPtrTy()),
                           Emitter::Memory::Anywhere));
  Value* tile = e.concatenate(lines);
  if (!transposes) return tile;
  std::array<int, size_t{kTileLines} * kTileLines> from{};
  for (unsigned element = 0; element < from.size(); ++element)
    from[element] = int(element % kTileLines * kTileLines + element / kTileLines);
  Value* elements = e.CreateBitCast(tile, llvm::FixedVectorType::get(e.getInt16Ty(), from.size()));
  return e.CreateBitCast(e.CreateShuffleVector(elements, from), tile->getType());
}

/// Lane 8i + r has the address of line r of tile i.
void loadFromLanes(Emitter& e, const Operation& operation, const LaneValue& address, Value* file) {
  std::optional<SpilledVector> spilled;
  if (!spacingOf(address.shape)) spilled.emplace(e, e.vectorOf(address));
  for (unsigned first = 0; const Register result : operation.results) {
    const auto addressOfLine = [&](unsigned line) {
      return spilled ? (*spilled)[first + line] : e.laneOf(address, first + line);
    };
    e.storeRegister(loadTile(e, operation.has(Modifier::Trans), addressOfLine),
                    e.storageIn(file, result));
    first += kTileLines;
  }
}

void loadFromMatrix(Emitter& e, const Operation& operation, const Sources<LaneValue>& sources,
                    Value* file) {
  const FragmentPlacement placement(operation);
  Value* start = e.laneOf(sources.address(), 0);
  Value* stride = placement.strideSource ? e.laneOf(sources.all()[*placement.strideSource], 0)
                                         : e.getInt32(placement.rowLength);
  Value* pitch = e.CreateLShr(
      e.CreateMul(e.CreateZExt(stride, e.getInt64Ty()), e.getInt64(placement.elementBits)), 3);
  for (size_t element = 0; const Register result : operation.results) {
    const FragmentPlacement::Place corner = placement.places[element];
    const auto addressOfLine = [&](unsigned line) {
      return e.CreateAdd(e.CreateAdd(start, e.CreateMul(pitch, e.getInt64(corner.row + line))),
                         e.getInt64(corner.byte));
    };
    e.storeRegister(loadTile(e, !placement.hasContiguousLines, addressOfLine),
                    e.storageIn(file, result));
    element += placement.elementsPerTile;
  }
}

}  // namespace

bool isInlineTileLoad(const Emitter& e, const Operation& operation) {
  // Without AVX-512, a transposition is many instructions.
  const bool mayTranspose = e.features.hasAvx512;
  if (operation.opcode() == Opcode::Ldmatrix)
    return operation.has(Modifier::M8n8) && (mayTranspose || !operation.has(Modifier::Trans));
  if (operation.opcode() != Opcode::WmmaLoad) return false;
  const FragmentPlacement placement(operation);
  return placement.hasContiguousLines || (mayTranspose && placement.elementBits == 16);
}

void emitTileLoad(Emitter& e, const Operation& operation, const Sources<LaneValue>& sources,
                  Value* file) {
  if (operation.opcode() == Opcode::Ldmatrix)
    return loadFromLanes(e, operation, sources.address(), file);
  loadFromMatrix(e, operation, sources, file);
}

}  // namespace ocelot::translator
