#include "ocelot/passes/inline_samplers.h"

#include <ranges>

#include "ocelot/passes/code_ranges.h"
#include "ocelot/passes/emission.h"
#include "ocelot/passes/remove_dead_code.h"
#include "ocelot/passes/split_registers.h"

namespace ocelot::passes {
namespace {

using namespace kernel;

/// Each adds 15 to 150 operations to compile.
constexpr size_t kMaxInlinedSamplers = 64;
/// With formulas for the edges, each adds more than twice that.
constexpr size_t kMaxSamplersWithEdges = 16;

struct HandleUse {
  Place place;
  analysis::FixedPlace handle;
};

std::vector<HandleUse> findHandleUses(const Kernel& kernel) {
  std::vector<HandleUse> uses;
  std::optional<analysis::FixedLoads> loads;
  for (BlockId id = 0; id < kernel.blocks.size(); ++id) {
    const std::vector<Operation>& operations = kernel.blocks[id].operations;
    for (size_t index = 0; index < operations.size(); ++index) {
      const Opcode opcode = operations[index].opcode();
      // A tool asks the emulator's routine which texels it has read.
      if (opcode == Opcode::ToolHost) return {};
      if (opcode != Opcode::Tex && opcode != Opcode::Tld4 && opcode != Opcode::SurfaceAddress)
        continue;
      if (!loads) loads.emplace(kernel);
      if (const auto handle = loads->placeOf(operations[index].handle()))
        uses.push_back({{id, index}, *handle});
    }
  }
  return uses;
}

/// A surface's access is copied too, so that the interior's regular address reaches it unmixed.
Place endOfUse(const Kernel& kernel, Place start) {
  const auto rest = std::span(kernel.blocks[start.block].operations).subspan(start.index);
  const bool isAccessed = rest[0].opcode() == Opcode::SurfaceAddress && rest.size() > 1 &&
                          rest[1].isAccess() &&
                          rest[1].address() == kernel.value(rest[0].results[0]);
  return {start.block, start.index + (isAccessed ? 2 : 1)};
}

/// Returns the new place of the operation, which runs where the formulas do not hold.
Place inlineSampler(Kernel& kernel, Place place, const SamplerKind& kind, Coverage coverage,
                    uint32_t viewOffset) {
  const Operation operation = kernel.blocks[place.block].operations[place.index];
  InlineSampler sampler = buildSampler(kernel, operation, kind, coverage, viewOffset);
  const BlockRange range = isolateRange(kernel, place, endOfUse(kernel, place));
  duplicateRange(kernel, range);

  BasicBlock& head = kernel.blocks[place.block];
  std::ranges::move(sampler.test, std::back_inserter(head.operations));
  head.condition = Emission(kernel, head.operations, operation.origin)
                       .compute({Opcode::AllLanes, Type::Pred}, {sampler.isCovered});
  head.taken = range.first;
  head.next = range.end;
  std::vector<Operation>& covered = kernel.blocks[range.first].operations;
  sampler.body.insert(sampler.body.end(), covered.begin() + 1, covered.end());
  covered = std::move(sampler.body);
  return {range.end, 0};
}

}  // namespace

std::set<analysis::FixedPlace> findHandles(const Kernel& kernel) {
  std::set<analysis::FixedPlace> handles;
  for (const HandleUse& use : findHandleUses(kernel)) handles.insert(use.handle);
  return handles;
}

bool inlineSamplers(Kernel& kernel, const SamplerKinds& kinds) {
  std::vector<HandleUse> uses = findHandleUses(kernel);
  std::erase_if(uses, [&](const HandleUse& use) {
    const auto kind = kinds.find(use.handle);
    return kind == kinds.end() ||
           !hasSamplerFormulas(kernel, kernel.blocks[use.place.block].operations[use.place.index],
                               kind->second, Coverage::Interior);
  });
  if (uses.empty() || uses.size() > kMaxInlinedSamplers) return false;
  // From the last, so that the places of the others hold.
  for (const HandleUse& use : std::views::reverse(uses)) {
    const auto kind = kinds.find(use.handle);
    const uint32_t view =
        offsetOfView(kernel.parameterSize, size_t(std::distance(kinds.begin(), kind)));
    const Place rest = inlineSampler(kernel, use.place, kind->second, Coverage::Interior, view);
    if (uses.size() <= kMaxSamplersWithEdges &&
        hasSamplerFormulas(kernel, kernel.blocks[rest.block].operations[0], kind->second,
                           Coverage::Everywhere))
      inlineSampler(kernel, rest, kind->second, Coverage::Everywhere, view);
  }
  kernel.parameterSize = offsetOfView(kernel.parameterSize, kinds.size());
  splitRegisters(kernel);
  removeDeadCode(kernel);
  return true;
}

}  // namespace ocelot::passes
