#include "ocelot/passes/separate_rows.h"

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

/// Turns the first `rem` of a waterfall loop's body into `index - row * length`.
void expandRemainder(Kernel& kernel, const analysis::Loop& loop) {
  const Value row = kernel.value(kernel.blocks[loop.header].operations[0].results[0]);
  std::vector<Operation> product;
  std::vector<Operation>& operations = kernel.blocks[loop.header + 1].operations;
  const auto at = std::ranges::find(operations, Opcode::Rem, &Operation::opcode);
  Operation& remainder = *at;
  remainder.sources[1] = Emission(kernel, product, remainder.origin).times(row, remainder.b());
  remainder.mnemonic = {Opcode::Sub, remainder.type()};
  operations.insert(at, product[0]);
}

/// Returns the basic block after the new code, unless the kernel has been left as it was.
std::optional<BlockId> trySeparating(Kernel& kernel, const WarpShapes& shapes,
                                     const RowDivision& division) {
  const auto& [start, row, length, step] = division;
  const auto& operations = kernel.blocks[start.block].operations;
  const Register seed = row.isConstant ? operations[start.index].results[0] : row.reg();
  const std::optional<Place> end = findRangeEnd(kernel, shapes.loops(), start, {seed}, row);
  if (!end) return std::nullopt;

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
  if (WarpShapes(changed).irregularAccessesOutside(loop.latch, after) >=
      shapes.irregularAccessesOutside(0, 0))
    return std::nullopt;
  kernel = std::move(changed);
  return after;
}

/// Returns the basic block from which to go on, or kExit.
BlockId separateNextRows(Kernel& kernel, BlockId from, unsigned& attempts) {
  const WarpShapes shapes(kernel);
  for (const RowDivision& division : RowFinder(kernel, shapes).findAll()) {
    if (division.start.block < from) continue;
    if (++attempts > kMaxWaterfallAttempts) break;
    if (const std::optional<BlockId> after = trySeparating(kernel, shapes, division)) return *after;
  }
  return kExit;
}

}  // namespace

void separateRows(Kernel& kernel) {
  const auto divides = [](const BasicBlock& block) {
    return std::ranges::any_of(block.operations, mayDivide);
  };
  if (!kernel.blockDim || std::ranges::none_of(kernel.blocks, divides)) return;
  unsigned attempts = 0;
  for (BlockId from = 0; from != kExit;) from = separateNextRows(kernel, from, attempts);
}

}  // namespace ocelot::passes
