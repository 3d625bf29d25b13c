#include "runtime/core/work/command.h"

#include "runtime/core/platform.h"

namespace ocelot::runtime {
namespace {

/// The same copy from a buffer that holds what its source holds now.
Copy staged(const Copy& copy, std::vector<std::byte>& buffer) {
  const Extent extent = copy.extent;
  buffer.resize(extent.bytes());
  Copy in = copy;
  Copy out = copy;
  in.to = out.from = {buffer.data(), extent.width, extent.width * extent.height};
  in.memory = nullptr;
  in.perform();
  return out;
}

}  // namespace

cudaGraphNodeType nodeTypeOf(const Command& command) {
  constexpr std::array<cudaGraphNodeType, std::variant_size_v<Command>> kTypes{
      cudaGraphNodeTypeEmpty,     cudaGraphNodeTypeKernel,     cudaGraphNodeTypeMemcpy,
      cudaGraphNodeTypeMemset,    cudaGraphNodeTypeHost,       cudaGraphNodeTypeEventRecord,
      cudaGraphNodeTypeWaitEvent, cudaGraphNodeTypeMemAlloc,   cudaGraphNodeTypeMemFree,
      cudaGraphNodeTypeGraph,     cudaGraphNodeTypeConditional};
  return kTypes.at(command.index());
}

void replace(Command& current, Command updated) {
  require(current.index() == updated.index());
  require(!std::holds_alternative<BlockAllocation>(current) &&
              !std::holds_alternative<BlockRelease>(current),
          cudaErrorNotSupported);
  if (auto* launch = std::get_if<KernelLaunch>(&updated))
    launch->shape.isCooperative = std::get<KernelLaunch>(current).shape.isCooperative;
  current = std::move(updated);
}

void perform(const Command& command, Context& context) {
  if (const auto* launch = std::get_if<KernelLaunch>(&command)) run(*launch);
  if (const auto* copy = std::get_if<Copy>(&command)) copy->perform();
  if (const auto* fill = std::get_if<Fill>(&command)) fill->perform();
  if (const auto* call = std::get_if<HostCall>(&command)) {
    context.output.flush();
    call->function(call->data);
  }
}

void submit(const Stream& stream, Command command) {
  Context& context = stream.context;
  if (const auto* record = std::get_if<EventRecord>(&command)) return record->event->record(stream);
  if (const auto* wait = std::get_if<EventWait>(&command)) {
    context.streams.submit(stream, [] {}, wait->event->marker());
    return;
  }
  OrderedMemory& blocks = context.platform.orderedMemory;
  if (const auto* allocation = std::get_if<BlockAllocation>(&command))
    return blocks.activate(allocation->block);
  // The queue keeps a released block until the work before it is done.
  if (const auto* release = std::get_if<BlockRelease>(&command))
    blocks.release(release->block->start());
  context.submit(stream, [&context, command = std::move(command)] { perform(command, context); });
}

void enqueue(const Stream& stream, Command command) {
  if (!stream.context.platform.captures.absorb(stream, command)) submit(stream, std::move(command));
}

void copyAndWait(const Stream& stream, const Copy& copy) {
  Context& context = stream.context;
  context.platform.captures.forbidUse(stream);
  if (copy.extent.isEmpty()) return;
  context.synchronize(context.streams.pendingBefore(stream));
  const RunningStream running(stream.id);
  copy.perform();
}

void copyAsync(const Stream& stream, const Copy& copy) {
  Context& context = stream.context;
  if (copy.extent.isEmpty() || context.platform.captures.absorb(stream, copy)) return;
  if (copy.isTargetPageable) return copyAndWait(stream, copy);
  if (!copy.isSourcePageable) return submit(stream, copy);
  const RunningStream running(stream.id);
  if (context.streams.pendingBefore(stream).empty()) return copy.perform();
  const auto buffer = std::make_shared<std::vector<std::byte>>();
  context.submit(stream, [buffer, later = staged(copy, *buffer)] { later.perform(); });
}

void fillAndWaitIfVisible(const Stream& stream, const Fill& fill) {
  Context& context = stream.context;
  enqueue(stream, fill);
  const Allocation target = context.platform.memory.find(fill.to.start).value_or(Allocation());
  if (target.isOnHost() || target.isManaged()) context.synchronizeStream(stream);
}

}  // namespace ocelot::runtime
