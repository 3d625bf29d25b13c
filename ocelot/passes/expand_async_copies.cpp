#include "ocelot/passes/expand_async_copies.h"

#include <ranges>

#include "ocelot/passes/emission.h"

namespace ocelot::passes {
namespace {

using namespace kernel;

/// The last of the operations that writes the value. Null if none does.
const Operation* lastWriterOf(const Value& value, std::span<const Operation> operations) {
  for (const Operation& operation : std::views::reverse(operations))
    if (!value.isConstant && std::ranges::count(operation.results, value.reg()) != 0)
      return &operation;
  return nullptr;
}

/// The offset in the window, if `earlier` ends by computing the host address from one.
std::optional<Value> windowOffsetOf(const Value& address, std::span<const Operation> earlier) {
  const Operation* sum = lastWriterOf(address, earlier);
  if (sum == nullptr || sum->opcode() != Opcode::Add) return std::nullopt;
  const Operation* base = lastWriterOf(sum->b(), earlier);
  const Operation* widening = lastWriterOf(sum->a(), earlier);
  if (base == nullptr || base->opcode() != Opcode::ReadSpecial ||
      Input(base->input().payload) != Input::WindowBase || widening == nullptr ||
      widening->opcode() != Opcode::Cvt || widening->a().bits != 32 ||
      lastWriterOf(widening->a(), earlier.subspan(size_t(widening - earlier.data()))) != nullptr)
    return std::nullopt;
  return widening->a();
}

void appendLoadAndStore(Kernel& kernel, const Operation& copy, Value target,
                        std::vector<Operation>& operations) {
  Operation load{{Opcode::Ld, Type::U32}, {},         {copy.sourceAddress()}, 0,
                 Space::Global,           copy.origin};
  Operation store{{Opcode::St, Type::U32}, {}, {target}, 0, Space::Shared, copy.origin};
  while (load.results.size() < copy.size().payload / sizeof(uint32_t))
    store.sources.push_back(kernel.value(load.results.emplace_back(kernel.newRegister(32))));
  operations.push_back(std::move(load));
  operations.push_back(std::move(store));
}

/// Ends the basic block with a test of the copy's size. Returns the new one in which both ways
/// meet.
BlockId branchOnSize(Kernel& kernel, BlockId id, const Operation& copy, Value target) {
  const auto whole = BlockId(kernel.blocks.size());
  const BlockId partial = whole + 1;
  const BlockId rest = whole + 2;
  kernel.blocks.resize(rest + 1);
  appendLoadAndStore(kernel, copy, target, kernel.blocks[whole].operations);
  kernel.blocks[partial].operations = {copy};
  kernel.blocks[whole].next = kernel.blocks[partial].next = rest;
  BasicBlock& head = kernel.blocks[id];
  const Value isWhole = Emission(kernel, head.operations, copy.origin)
                            .compare(Modifier::Ge, copy.sourceSize(), copy.size());
  kernel.blocks[rest] = {{},
                         std::exchange(head.condition, isWhole),
                         std::exchange(head.taken, whole),
                         std::exchange(head.next, partial)};
  return rest;
}

}  // namespace

void expandAsyncCopies(Kernel& kernel) {
  for (BlockId first = 0, end = BlockId(kernel.blocks.size()); first < end; ++first) {
    BlockId id = first;
    for (Operation& operation : std::exchange(kernel.blocks[first].operations, {})) {
      std::vector<Operation>& earlier = kernel.blocks[id].operations;
      const std::optional<Value> target = operation.opcode() == Opcode::CpAsync
                                              ? windowOffsetOf(operation.address(), earlier)
                                              : std::nullopt;
      if (!target) {
        earlier.push_back(std::move(operation));
      } else if (operation.sourceSize() == operation.size()) {
        appendLoadAndStore(kernel, operation, *target, earlier);
      } else {
        id = branchOnSize(kernel, id, operation, *target);
      }
    }
  }
}

}  // namespace ocelot::passes
