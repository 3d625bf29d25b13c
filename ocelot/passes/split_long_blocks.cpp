#include "ocelot/passes/split_long_blocks.h"

#include "ocelot/analysis/register_tiles.h"

namespace ocelot::passes {
namespace {

using kernel::Operation;

constexpr ptrdiff_t kUsualPiece = 300;

/// Where the pieces end.
std::vector<ptrdiff_t> findEnds(const std::vector<Operation>& all) {
  const ptrdiff_t length = std::ssize(all);
  std::vector<ptrdiff_t> ends;
  const auto addEvenly = [&](ptrdiff_t start, ptrdiff_t end) {
    const ptrdiff_t size = end - start;
    const ptrdiff_t pieces =
        size_t(size) <= kLongestBlock ? 1 : (size + kUsualPiece - 1) / kUsualPiece;
    for (ptrdiff_t piece = 1; piece <= pieces; ++piece)
      ends.push_back(start + piece * size / pieces);
  };
  ptrdiff_t start = 0;
  for (ptrdiff_t end = 1, products = 0; end < length; ++end) {
    products = analysis::addsProduct(all[end - 1]) ? products + 1 : 0;
    if (products >= kUsualPiece / 2 && !analysis::addsProduct(all[end]))
      addEvenly(std::exchange(start, end), end);
  }
  addEvenly(start, length);
  return ends;
}

}  // namespace

void splitLongBlocks(kernel::Kernel& kernel) {
  std::vector<kernel::BlockId> order;
  const auto count = kernel::BlockId(kernel.blocks.size());
  for (kernel::BlockId id = 0; id < count; ++id) {
    order.push_back(id);
    if (kernel.blocks[id].operations.size() <= kLongestBlock) continue;
    const std::vector<Operation> all = std::exchange(kernel.blocks[id].operations, {});
    for (ptrdiff_t start = 0; const ptrdiff_t end : findEnds(all)) {
      if (start != 0) {
        kernel::BasicBlock& previous = kernel.blocks[order.back()];
        const kernel::BasicBlock ending{{}, previous.condition, previous.taken, previous.next};
        previous.jumpTo(order.emplace_back(kernel::BlockId(kernel.blocks.size())));
        kernel.blocks.push_back(ending);
      }
      kernel.blocks[order.back()].operations.assign(all.begin() + std::exchange(start, end),
                                                    all.begin() + end);
    }
  }
  if (order.size() != count) kernel.reorderBlocks(order);
}

}  // namespace ocelot::passes
