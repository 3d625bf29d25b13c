#include "translator/handover/warp_registers.h"

#include "translator/handover/compact_form.h"

namespace ocelot::translator {

using analysis::Shape;
using emulator::Path;

std::byte* WarpRegisters::storageOf(unsigned firstLane, Register reg) const {
  return block_.registersOf(index_) + plan_.executable().layout().offsetOf(reg) +
         size_t{firstLane} * emulator::laneBytes(plan_.kernel().registerBits[reg]);
}

template <class Visitor>
void WarpRegisters::forEachShaped(Visitor visit) const {
  const std::vector<Path>& paths = warp_.pathsWhenLeft;
  for (unsigned first = 0; first < kWarpSize; first += plan_.lanes()) {
    const auto lanesOf = [&](const Path& path) {
      return LaneMask(path.lanes >> first & lowBits(plan_.lanes()));
    };
    const auto lanesThatNeed = [&](Register reg, auto from, auto end) {
      LaneMask lanes = 0;
      for (const Path& other : std::span(from, end))
        if (std::ranges::binary_search(plan_.shapedRegistersAt(other.block), reg))
          lanes |= lanesOf(other);
      return lanes;
    };
    for (auto path = paths.begin(); path != paths.end(); ++path) {
      if (lanesOf(*path) == 0) continue;
      for (const Register reg : plan_.shapedRegistersAt(path->block))
        if (lanesThatNeed(reg, paths.begin(), path) == 0)
          visit(storageOf(first, reg), plan_.divergence().shapeOf(reg),
                lanesOf(*path) | lanesThatNeed(reg, path + 1, paths.end()));
    }
  }
}

// Without expanding them, the emulator can only move lanes past a barrier. That keeps the
// shapes of a single path, but several may have merged.
bool WarpRegisters::isStillCompactFor(const emulator::RegisterExpander& code) const {
  return warp_.expander == &code &&
         (warp_.pathsWhenLeft.size() == 1 ||
          std::ranges::equal(warp_.pathsWhenLeft, warp_.paths(), {}, &Path::block, &Path::block));
}

bool WarpRegisters::compactFor(const emulator::RegisterExpander& code) {
  if (isStillCompactFor(code)) return true;
  block_.expandRegisters(index_);
  warp_.pathsWhenLeft = warp_.paths();
  size_t compacted = 0;
  bool haveShapes = true;
  forEachShaped([&](std::byte* storage, const Shape& shape, LaneMask live) {
    haveShapes = haveShapes && compact(shape, storage, live);
    compacted += size_t(haveShapes);
  });
  if (haveShapes) {
    warp_.expander = &code;
    return true;
  }
  forEachShaped([&](std::byte* storage, const Shape& shape, LaneMask /*live*/) {
    if (compacted == 0) return;
    --compacted;
    expand(shape, storage);
  });
  return false;
}

// A barrier's operands have no index terms, so their expanded form is a valid compact one too. Its
// result may take the place of a register that dies there.
void WarpRegisters::leaveCompact(const emulator::RegisterExpander& code) {
  warp_.expander = &code;
  warp_.pathsWhenLeft = warp_.paths();
  for (const Path& path : warp_.paths()) {
    const kernel::BasicBlock& block = plan_.kernel().blocks[path.block];
    if (!block.isBarrier()) continue;
    const kernel::Operation& barrier = block.operations[0];
    if (!barrier.results.empty()) return block_.expandRegisters(index_);
    for (const kernel::Value& source : barrier.sources)
      for (unsigned first = 0; first < kWarpSize && !source.isConstant; first += plan_.lanes())
        if ((path.lanes >> first & lowBits(plan_.lanes())) != 0)
          expand(plan_.divergence().shapeOf(source.reg()), storageOf(first, source.reg()));
  }
}

void WarpRegisters::expandAll() const {
  forEachShaped(
      [](std::byte* storage, const Shape& shape, LaneMask /*live*/) { expand(shape, storage); });
}

}  // namespace ocelot::translator
