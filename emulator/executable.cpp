#include "emulator/executable.h"

#include <fmt/core.h>

#include "emulator/instructions/handlers.h"
#include "emulator/subnormal_mode.h"
#include "ocelot/analysis/subnormals.h"
#include "ocelot/support/error.h"

namespace ocelot::emulator {
namespace {

Handler handlerFor(const Operation& operation) {
  for (const auto family :
       {integerHandler, floatHandler, memoryHandler, conversionHandler, bitHandler, atomicHandler,
        collectiveHandler, systemHandler, mbarrierHandler, clusterHandler, bulkCopyHandler,
        tensorCopyHandler, tensorMemoryHandler, videoHandler, fetchHandler, surfaceHandler,
        queryHandler, toolHandler})
    if (const Handler handler = family(operation)) return handler;
  // `bar` has no handler: it involves several warps, so Barriers executes it.
  ensure(operation.opcode() == Opcode::Bar,
         "every lowered operation has a meaning, but not " + operation.mnemonic.text());
  return nullptr;
}

void executeWithSubnormals(const Issue& issue) {
  const ScopedSubnormalMode mode(SubnormalMode::Kept);
  issue.instruction->wrapped(issue);
}

/// The first basic block from which no access that may go to another block's shared memory can be
/// reached.
kernel::BlockId firstBlockPastPeerAccesses(const kernel::Kernel& kernel,
                                           const analysis::Loops& loops) {
  const auto isGeneric = [](const Operation& operation) {
    return operation.isAccess() && operation.space == ptx::Space::Generic;
  };
  for (auto id = kernel::BlockId(kernel.blocks.size()); kernel.usesClusterAddresses && id-- > 0;) {
    if (std::ranges::none_of(kernel.blocks[id].operations, isGeneric)) continue;
    const analysis::LoopId outermost = loops.outermostBetween(id, kernel::kExit);
    return (outermost != analysis::kNoLoop ? loops[outermost].latch : id) + 1;
  }
  return 0;
}

}  // namespace

Executable::Executable(kernel::Kernel kernel)
    : kernel_(std::move(kernel)),
      liveness_(kernel_),
      loops_(kernel_),
      polls_(analysis::findPollingLoops(kernel_, loops_, liveness_)),
      hasPollingLoop_(std::ranges::count(polls_, analysis::Polling::None) != std::ssize(polls_)),
      pastPeerAccesses_(firstBlockPastPeerAccesses(kernel_, loops_)),
      layout_(kernel_, liveness_, loops_) {
  size_t operandCount = 0;
  for (const kernel::BasicBlock& block : kernel_.blocks)
    for (const Operation& operation : block.operations)
      operandCount += operation.results.size() + operation.sources.size();
  operands_.reserve(operandCount);  // Instructions point into the vector, so it must never move.

  for (const kernel::BasicBlock& block : kernel_.blocks) {
    blockStarts_.push_back(uint32_t(instructions_.size()));
    for (const Operation& operation : block.operations) decode(operation);
  }
  blockStarts_.push_back(uint32_t(instructions_.size()));
}

void Executable::decode(const Operation& operation) {
  Instruction& decoded = instructions_.emplace_back();
  decoded.operation = &operation;
  try {
    if (isMatrixOpcode(operation.opcode())) {
      auto [handler, details] = decodeMatrixOperation(operation, kernel_.exactCapability != 0);
      decoded.handler = handler;
      decoded.details = details_.emplace_back(std::move(details)).get();
    } else {
      decoded.handler = handlerFor(operation);
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("at {}: {}", kernel_.describe(operation.origin), error.what()));
  }
  if (kernel_.readsSubnormalsAsZero && analysis::needsSubnormals(operation))
    decoded.wrapped = std::exchange(decoded.handler, executeWithSubnormals);
  decoded.results = operands_.data() + operands_.size();
  decoded.sources = decoded.results + operation.results.size();
  for (const kernel::Register result : operation.results)
    operands_.push_back(operandFor(kernel_.value(result)));
  for (const kernel::Value& source : operation.sources) operands_.push_back(operandFor(source));
}

Operand Executable::operandFor(const kernel::Value& value) {
  const unsigned bytes = laneBytes(value.bits);
  if (!value.isConstant) return {layout_.offsetOf(value.reg()), -1, bytes};
  const auto [entry, isNew] = constants_.try_emplace({value.payload, bytes});
  auto* lanes = reinterpret_cast<std::byte*>(&entry->second);
  for (size_t lane = 0; isNew && lane < kWarpSize; ++lane)
    std::memcpy(lanes + lane * bytes, &value.payload, bytes);
  return Operand::fixedAt(lanes, bytes);
}

}  // namespace ocelot::emulator
