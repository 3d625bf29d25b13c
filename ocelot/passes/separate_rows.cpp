#include "ocelot/passes/separate_rows.h"

#include <set>

#include "ocelot/analysis/intervals.h"
#include "ocelot/analysis/warp_shapes.h"
#include "ocelot/passes/emission.h"
#include "ocelot/passes/remove_dead_code.h"
#include "ocelot/passes/split_registers.h"
#include "ocelot/passes/waterfall.h"

namespace ocelot::passes {
namespace {

using namespace kernel;
using analysis::WarpShapes;

/// In lanes. A warp then has at most three rows.
constexpr uint64_t kShortestRow = 16;
constexpr int64_t kLongestLaneStep = 16;
constexpr size_t kMaxWaterfallSize = 400;
constexpr unsigned kMaxWaterfallAttempts = 6;

bool isIntegerOperation(const Operation& operation, Opcode opcode) {
  return operation.opcode() == opcode && analysis::hasIntervalRule(operation);
}

/// Whether it divides, or could be part of a division by multiplication.
bool mayDivide(const Operation& operation) {
  return isIntegerOperation(operation, Opcode::Div) || isIntegerOperation(operation, Opcode::Rem) ||
         (isIntegerOperation(operation, Opcode::Mul) && operation.has(Modifier::Hi)) ||
         (isIntegerOperation(operation, Opcode::Shr) && operation.a().bits == 64);
}

/// An index that is divided by the length of a row.
struct RowDivision {
  Place start;  ///< Where both the row and its length are known
  Value row;    ///< A constant if only the remainder is computed, by the operation at `start`
  Value length;
  uint64_t step;  ///< Of the index, from one lane to the next
};

class RowFinder {
 public:
  RowFinder(const Kernel& kernel, const WarpShapes& shapes) : kernel_(kernel), shapes_(shapes) {}

  std::vector<RowDivision> findAll() const {
    std::vector<RowDivision> found;
    for (BlockId id = 0; id < kernel_.blocks.size(); ++id)
      for (size_t index = 0; index < kernel_.blocks[id].operations.size(); ++index)
        if (const auto division = divisionAt({id, index}); division && hasLongRows(*division))
          found.push_back(*division);
    return found;
  }

 private:
  bool hasLongRows(const RowDivision& division) const {
    return division.step != 0 && shapes_.of(division.length).isUniform() &&
           (!division.length.isConstant || division.length.payload >= kShortestRow * division.step);
  }

  /// 0 unless the value rises evenly over the warp, in small steps.
  uint64_t stepOf(const Value& value) const {
    const analysis::Shape shape = shapes_.of(value);
    if (shape.hasIndex() && (shape.scale != 1 || !shape.main.isUniform())) return 0;
    const analysis::Pattern& pattern = shape.hasIndex() ? shape.index : shape.main;
    const int64_t step = pattern.delta(1);
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      if (pattern.groups() != 1 || pattern.delta(lane) != lane * step) return 0;
    return step > 0 && step <= kLongestLaneStep ? uint64_t(step) : 0;
  }

  /// The index of the last operation before `place` in its basic block that writes the value.
  std::optional<size_t> writerBefore(Place place, const Value& value) const {
    const auto& operations = kernel_.blocks[place.block].operations;
    for (size_t index = place.index; !value.isConstant && index-- > 0;)
      if (std::ranges::count(operations[index].results, value.reg()) != 0) return index;
    return std::nullopt;
  }

  std::optional<RowDivision> divisionAt(Place place) const {
    const Operation& operation = kernel_.blocks[place.block].operations[place.index];
    if (!analysis::hasIntervalRule(operation) || !shapes_.of(resultOf(operation)).isVarying())
      return std::nullopt;
    switch (operation.opcode()) {
    case Opcode::Div:
      if (operation.b() == resultOf(operation)) return std::nullopt;
      return RowDivision{{place.block, place.index + 1},
                         resultOf(operation),
                         operation.b(),
                         stepOf(operation.a())};
    case Opcode::Rem: return RowDivision{place, {}, operation.b(), stepOf(operation.a())};
    case Opcode::Sub: return columnAt(place, operation.a(), operation.b(), false);
    case Opcode::Add: return columnAt(place, operation.b(), operation.a(), true);
    default: return std::nullopt;
    }
  }

  /// However the row was computed, its column is `index - row * length`.
  std::optional<RowDivision> columnAt(Place place, const Value& index, const Value& rowStart,
                                      bool isNegated) const {
    const std::optional<size_t> writer = writerBefore(place, rowStart);
    if (!writer) return std::nullopt;
    const Operation& product = kernel_.blocks[place.block].operations[*writer];
    if (!isIntegerOperation(product, Opcode::Mul) || !product.has(Modifier::Lo))
      return std::nullopt;
    const bool isRowFirst = shapes_.of(product.a()).isVarying();
    const Value& row = isRowFirst ? product.a() : product.b();
    Value length = isRowFirst ? product.b() : product.a();
    if (!shapes_.of(row).isVarying()) return std::nullopt;
    if (isNegated) {
      if (!length.isConstant || signExtend(length.payload, length.bits) >= 0) return std::nullopt;
      length = Value::constant(-length.payload, length.bits);
    }
    const Place before{place.block, *writer};
    const auto last = std::max(writerBefore(before, row), writerBefore(before, length));
    return RowDivision{{place.block, last ? *last + 1 : 0}, row, length, stepOf(index)};
  }

  Value resultOf(const Operation& operation) const { return kernel_.value(operation.results[0]); }

  const Kernel& kernel_;
  const WarpShapes& shapes_;
};

/// Finds where a waterfall loop ends: after the last access whose address depends on the row, as
/// far as the code allows. Empty if there is no such access.
std::optional<Place> findWaterfallEnd(const Kernel& kernel, const analysis::Loops& loops,
                                      Place start, Register seed, Value row) {
  std::set<Register> dependent{seed};
  const auto depends = [&](const Value& value) {
    return !value.isConstant && dependent.contains(value.reg());
  };
  const analysis::LoopId own = loops.innermostAt(start.block);
  const size_t limit = own != analysis::kNoLoop ? loops[own].latch : kernel.blocks.size();
  std::optional<Place> end;
  std::optional<Place> wanted;
  const auto predecessors = analysis::predecessorsOf(kernel);
  size_t size = 0;
  for (BlockId id = start.block; id < limit; ++id) {
    if (id != start.block && !predecessors[id].empty() && predecessors[id].front() < start.block)
      break;
    const auto& operations = kernel.blocks[id].operations;
    const analysis::LoopId inner = loops.outermostBetween(id, start.block);
    for (size_t index = id == start.block ? start.index : 0; index < operations.size(); ++index) {
      const Operation& operation = operations[index];
      const bool overwritesRow =
          !row.isConstant && std::ranges::count(operation.results, row.reg());
      if (!operation.ignoresOtherLanes() || overwritesRow || ++size > kMaxWaterfallSize) return end;
      if (operation.isPure() && std::ranges::any_of(operation.sources, depends))
        dependent.insert(operation.results[0]);
      if (!operation.isAccess() || !depends(operation.address())) continue;
      if (operation.opcode() == Opcode::Ld)
        dependent.insert(operation.results.begin(), operation.results.end());
      (inner == analysis::kNoLoop ? end : wanted) = Place{id, index + 1};
    }
    if (inner != analysis::kNoLoop && loops[inner].latch == id && std::exchange(wanted, {}))
      end = Place{id, 0};
  }
  return end;
}

/// Code that only leads to the exit costs nothing to include, and its values then need no blends.
Place extendedToExit(const Kernel& kernel, Place end) {
  const BasicBlock& block = kernel.blocks[end.block];
  const bool isLast = !block.isBranch() && block.next == kExit &&
                      std::ranges::all_of(block.operations, &Operation::ignoresOtherLanes);
  return isLast ? Place{end.block, block.operations.size()} : end;
}

unsigned countIrregularAccesses(const WarpShapes& shapes, size_t first, size_t end) {
  unsigned count = 0;
  for (auto id = BlockId(first); id < end; ++id) count += shapes.irregularAccessesIn(id);
  return count;
}

/// Turns the `rem` at the start of a waterfall loop's body into `index - row * length`.
void expandRemainder(Kernel& kernel, const analysis::Loop& loop) {
  const Value row = kernel.value(kernel.blocks[loop.header].operations[0].results[0]);
  std::vector<Operation> product;
  std::vector<Operation>& operations = kernel.blocks[loop.header + 1].operations;
  Operation& remainder = operations[0];
  remainder.sources[1] = Emission(kernel, product, remainder.origin).times(row, remainder.b());
  remainder.mnemonic = {Opcode::Sub, remainder.type()};
  operations.insert(operations.begin(), product[0]);
}

/// Returns the basic block after the new code, unless the kernel has been left as it was.
std::optional<BlockId> trySeparating(Kernel& kernel, const WarpShapes& shapes,
                                     const RowDivision& division) {
  const auto& [start, row, length, step] = division;
  const auto& operations = kernel.blocks[start.block].operations;
  const Register seed = row.isConstant ? operations[start.index].results[0] : row.reg();
  std::optional<Place> end = findWaterfallEnd(kernel, shapes.loops(), start, seed, row);
  if (!end) return std::nullopt;
  const Place last = extendedToExit(kernel, *end);
  const auto keepsRow = [&](const Operation& each) {
    return row.isConstant || std::ranges::count(each.results, row.reg()) == 0;
  };
  if (std::ranges::all_of(std::span(kernel.blocks[last.block].operations).subspan(end->index),
                          keepsRow))
    end = last;

  Kernel changed = kernel;
  Waterfall waterfall{start, *end, row,
                      operations[std::min(start.index, operations.size() - 1)].origin};
  std::vector<Operation> added;
  Emission code(changed, added, waterfall.origin);
  if (row.isConstant)
    waterfall.value = code.compute({Opcode::Div, operations[start.index].type()},
                                   operations[start.index].sources);
  if (!length.isConstant)
    waterfall.isWorthwhile =
        code.compare(Modifier::Ge, length, Value::constant(kShortestRow * step, length.bits));
  auto& before = changed.blocks[start.block].operations;
  before.insert(before.begin() + ptrdiff_t(start.index), added.begin(), added.end());
  waterfall.start.index += added.size();
  if (end->block == start.block) waterfall.end.index += added.size();

  const analysis::Loop loop = buildWaterfall(changed, waterfall);
  if (row.isConstant) expandRemainder(changed, loop);
  splitRegisters(changed);
  removeDeadCode(changed);
  const BlockId after = loop.latch + 1 + (length.isConstant ? 0 : loop.latch - loop.header - 1);
  const WarpShapes result(changed);
  if (countIrregularAccesses(result, 0, loop.latch) +
          countIrregularAccesses(result, after, changed.blocks.size()) >=
      countIrregularAccesses(shapes, 0, kernel.blocks.size()))
    return std::nullopt;
  kernel = std::move(changed);
  return after;
}

}  // namespace

void separateRows(Kernel& kernel) {
  const auto divides = [](const BasicBlock& block) {
    return std::ranges::any_of(block.operations, mayDivide);
  };
  if (!kernel.blockDim || std::ranges::none_of(kernel.blocks, divides)) return;
  unsigned attempts = 0;
  for (std::optional<BlockId> from = 0; from;) {
    const WarpShapes shapes(kernel);
    const BlockId first = *std::exchange(from, std::nullopt);
    for (const RowDivision& division : RowFinder(kernel, shapes).findAll()) {
      if (division.start.block < first) continue;
      if (++attempts > kMaxWaterfallAttempts) return;
      if ((from = trySeparating(kernel, shapes, division))) break;
    }
  }
}

}  // namespace ocelot::passes
