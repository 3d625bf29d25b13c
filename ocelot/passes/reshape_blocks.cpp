#include "ocelot/passes/reshape_blocks.h"

#include "ocelot/analysis/positions.h"
#include "ocelot/analysis/warp_shapes.h"
#include "ocelot/passes/code_ranges.h"
#include "ocelot/passes/emission.h"
#include "ocelot/passes/propagate_copies.h"
#include "ocelot/passes/remove_dead_code.h"

namespace ocelot::passes {
namespace {

using namespace kernel;

constexpr Dim3 kOneRow{256};
/// For a kernel that only streams through memory.
constexpr Dim3 kLongRows{128, 2};
/// For one whose warps may share what they load.
constexpr Dim3 kShortRows{kWarpSize, 8};
/// A smaller thread block does too little to pay for its start.
constexpr uint64_t kMinBlockThreads = 128;

bool cannotTellThreadBlocksApart(const Kernel& kernel) {
  const bool hasLoop = analysis::Loops(kernel).size() != 0;
  const auto isIndifferent = [&](const Operation& operation) {
    if (operation.opcode() == Opcode::ReadSpecial) {
      const auto input = Input(operation.input().payload);
      return (input <= Input::GridSizeZ && input != Input::ThreadIndex) ||
             (input >= Input::ParameterBase && input <= Input::ManagedBase);
    }
    // An atomic's result could make the loop wait for another thread.
    const bool mayPoll =
        hasLoop && operation.opcode() == Opcode::Atom && !operation.results.empty();
    return operation.ignoresOtherLanes() && !mayPoll &&
           !(operation.isAccess() && operation.isSharedOrLocal());
  };
  return std::ranges::all_of(kernel.blocks, [&](const BasicBlock& block) {
    return std::ranges::all_of(block.operations, isIndifferent);
  });
}

/// Puts a basic block before all others, which computes the thread's position along the original
/// axes and ends the threads that the original grid does not have.
std::array<Value, 3> prependPosition(Kernel& kernel, Reshaping reshaping, Dim3 block) {
  BasicBlock entry;
  entry.next = 0;
  Emission code(kernel, entry.operations);
  std::array<Value, 3> position;
  std::optional<Value> isOutside;
  for (unsigned axis = 0; axis < 3; ++axis) {
    const unsigned original = reshaping.convert({0, 1, 2})[axis];
    const Value start = code.times(code.read(alongAxis(Input::BlockX, axis)), block[axis]);
    position[original] =
        code.compute({Opcode::Add, Type::U32}, {start, code.read(alongAxis(Input::ThreadX, axis))});
    if (reshaping.originalBlock[original] % block[axis] == 0) continue;
    const Value extent = code.times(code.read(alongAxis(Input::OriginalGridSizeX, original)),
                                    reshaping.originalBlock[original]);
    const Value isPast = code.compare(Modifier::Ge, position[original], extent);
    isOutside = isOutside ? code.compute({Opcode::Or, Type::Pred}, {*isOutside, isPast}) : isPast;
  }
  if (isOutside) entry.condition = *isOutside;
  insertBlocks(kernel, 0, {std::move(entry)});
  return position;
}

void replaceInput(Operation& read, const std::array<Value, 3>& position, Dim3 originalBlock) {
  const auto input = Input(read.input().payload);
  const auto become = [&](Value value) {
    read = copyOperation(read.results[0], value, read.origin);
  };
  for (unsigned axis = 0; axis < 3; ++axis) {
    Input whole = Input::ThreadX;
    Input zero = Input::BlockX;
    if (originalBlock[axis] == 1) std::swap(whole, zero);
    if (input == alongAxis(whole, axis)) become(position[axis]);
    if (input == alongAxis(zero, axis)) become(Value::constant(0, 32));
    if (input == alongAxis(Input::BlockSizeX, axis))
      become(Value::constant(originalBlock[axis], 32));
    if (input == alongAxis(Input::GridSizeX, axis))
      read.sources[0].payload = uint64_t(alongAxis(Input::OriginalGridSizeX, axis));
  }
}

Kernel reshaped(Kernel kernel, Reshaping reshaping, Dim3 block) {
  const std::array<Value, 3> position = prependPosition(kernel, reshaping, block);
  for (BasicBlock& each : std::span(kernel.blocks).subspan(1))
    for (Operation& operation : each.operations)
      if (operation.opcode() == Opcode::ReadSpecial)
        replaceInput(operation, position, reshaping.originalBlock);
  kernel.blockDim = block;
  kernel.reshaping = reshaping;
  propagateCopies(kernel);
  removeDeadCode(kernel);
  return kernel;
}

/// The irregular accesses that a warp is assumed to make.
double irregularityOf(const Kernel& kernel) {
  const analysis::WarpShapes shapes(kernel);
  double sum = 0;
  for (BlockId id = 0; id < kernel.blocks.size(); ++id)
    sum += shapes.irregularAccessesIn(id) * assumedExecutionsOf(shapes.loops(), id);
  return sum;
}

bool readsIndexAlongY(const Kernel& kernel) {
  const auto readsY = [](const Operation& operation) {
    return operation.opcode() == Opcode::ReadSpecial &&
           (Input(operation.input().payload) == Input::ThreadY ||
            Input(operation.input().payload) == Input::BlockY);
  };
  return std::ranges::any_of(kernel.blocks, [&](const BasicBlock& block) {
    return std::ranges::any_of(block.operations, readsY);
  });
}

}  // namespace

void reshapeBlocks(Kernel& kernel) {
  if (!kernel.blockDim || !cannotTellThreadBlocksApart(kernel)) return;
  const Dim3 block = *kernel.blockDim;
  if (!analysis::dependsOnlyOnPosition(kernel, block)) return;
  // In a loop, two rows of 16 lanes do as well as one, and share more of what they load.
  const bool hasLoop = analysis::Loops(kernel).size() != 0;
  const bool suitsVectors =
      block.x % (hasLoop ? kWarpSize / 2 : kWarpSize) == 0 && block.volume() >= kMinBlockThreads;
  if (block.y == 1 || !readsIndexAlongY(kernel)) {
    if (!suitsVectors) kernel = reshaped(kernel, {block}, kOneRow);
    return;
  }
  const double alongX = irregularityOf(reshaped(kernel, {block, false}, kShortRows));
  const double alongY =
      alongX == 0 ? 0 : irregularityOf(reshaped(kernel, {block, true}, kShortRows));
  // Where both axes have gathers, the program's choice is likely to be the better one.
  const bool swaps = 2 * alongY < alongX;
  // An irregular address may be a clamped one, which bypass-clamps mends only in a single row.
  if (suitsVectors && !swaps && (alongX == 0 || block.x % kWarpSize == 0)) return;
  const bool streams = (swaps ? alongY : alongX) == 0 && !hasLoop;
  kernel = reshaped(kernel, {block, swaps}, streams ? kLongRows : kShortRows);
}

}  // namespace ocelot::passes
