#include "ocelot/analysis/divergence.h"

#include "ocelot/analysis/use_counts.h"

namespace ocelot::analysis {

using namespace kernel;

Divergence::Divergence(const Kernel& kernel, const Liveness& liveness,
                       Specialization specialization)
    : kernel_(kernel),
      liveness_(liveness),
      specialization_(std::move(specialization)),
      indexValues_(kernel, specialization_),
      shapes_(kernel.registerBits.size()),
      hasShape_(kernel.registerBits.size()),
      isDivergent_(kernel.blocks.size()),
      frontiers_(kernel, isDivergent_) {
  for (bool changed = true; changed;) {
    changed = propagateShapes();
    if (markDivergentBranches()) frontiers_ = Frontiers(kernel, isDivergent_);
  }
  firstWithMissingLanes_ = findFirstWithMissingLanes();
}

Shape Divergence::shapeOf(const Operation& operation, size_t result) const {
  const unsigned lanes = specialization_.lanes;
  const unsigned bits = kernel_.registerBits[operation.results[result]];
  if (const Pattern* pattern = indexValues_.patternOf(operation.results[result])) return {*pattern};
  std::vector<Shape> sources;
  sources.reserve(operation.sources.size());
  for (const Value& source : operation.sources)
    sources.push_back(source.isConstant
                          ? Shape{Pattern::constant(lanes, source.bits, source.payload)}
                          : shapes_[source.reg()]);
  return resultShape(operation, sources, bits, specialization_);
}

bool Divergence::isHeldByWaitingLanes(Register reg, BlockId block) const {
  return std::ranges::any_of(waitingAt(block),
                             [&](BlockId waiting) { return liveness_.isLive(reg, waiting); });
}

bool Divergence::propagateShapes() {
  const auto hasShape = [this](const Value& value) {
    return value.isConstant || hasShape_[value.reg()];
  };
  const std::vector<UseCount> uses = countUses(kernel_);
  bool changed = false;
  for (BlockId id = 0; id < kernel_.blocks.size(); ++id) {
    for (const Operation& operation : kernel_.blocks[id].operations) {
      if (!std::ranges::all_of(operation.sources, hasShape)) continue;
      for (size_t index = 0; index < operation.results.size(); ++index) {
        const Register reg = operation.results[index];
        if (hasShape_[reg] && shapes_[reg].isVarying()) continue;
        Shape shape =
            isHeldByWaitingLanes(reg, id)
                ? Shape{Pattern::varying(specialization_.lanes, kernel_.registerBits[reg])}
                : shapeOf(operation, index);
        // With one writer, the old shape is an assumption that the new one supersedes.
        if (hasShape_[reg] && uses[reg].writes > 1) shape = shapes_[reg].meet(shape);
        changed |= !hasShape_[reg] || shape != shapes_[reg];
        shapes_[reg] = shape;
        hasShape_[reg] = true;
      }
    }
  }
  return changed;
}

bool Divergence::markDivergentBranches() {
  bool changed = false;
  for (BlockId id = 0; id < kernel_.blocks.size(); ++id) {
    const Value& condition = kernel_.blocks[id].condition;
    if (isDivergent_[id] || condition.isConstant || !hasShape_[condition.reg()] ||
        shapes_[condition.reg()].isUniform())
      continue;
    isDivergent_[id] = changed = true;
  }
  return changed;
}

BlockId Divergence::findFirstWithMissingLanes() const {
  if (specialization_.isScalar) return kExit;
  if (specialization_.block.volume() % specialization_.lanes != 0) return 0;
  const Loops loops(kernel_);
  for (BlockId id = 0; id < kernel_.blocks.size(); ++id) {
    const BasicBlock& block = kernel_.blocks[id];
    const bool exits = block.next == kExit || (block.isBranch() && block.taken == kExit);
    if (!exits || (!isDivergent_[id] && waitingAt(id).empty())) continue;
    const LoopId enclosing = loops.outermostBetween(id, kExit);
    return enclosing == kNoLoop ? id + 1 : loops[enclosing].header;
  }
  return kExit;
}

}  // namespace ocelot::analysis
