// The `tool.*` instructions, which only the probes of tools contain.

#include "emulator/instructions/access_cost.h"
#include "emulator/instructions/handlers.h"
#include "emulator/instructions/lanewise.h"
#include "emulator/tool_host.h"

namespace ocelot::emulator {
namespace {

unsigned accessSizeOf(const Issue& issue) {
  return std::bit_floor(
      std::clamp(unsigned(issue.readUniform(OperandName::Size)), 1U, kSectorBytes));
}

template <class T>
void writeUniformResult(const Issue& issue, T value) {
  T* results = issue.result<T>();
  if (issue.active == kAllLanes) return std::fill(results, results + kWarpSize, value);
  for (const unsigned lane : issue.activeLanes()) results[lane] = value;
}

void measureFootprint(const Issue& issue) {
  writeUniformResult(issue, footprintOf(issue.source<uint64_t>(OperandName::Address), issue.active,
                                        accessSizeOf(issue)));
}

void countBankConflicts(const Issue& issue) {
  writeUniformResult(
      issue, bankConflictsOf(issue.source<uint32_t>(OperandName::Address), issue.active,
                             accessSizeOf(issue), issue.readUniform(OperandName::IsLoad) != 0));
}

/// `tool.update`. Each worker has its own copy of the counters, so no atomic is needed.
template <bool IsMaximum>
void update(const Issue& issue) {
  const LaneMask lanes =
      issue.operation().has(Modifier::Uni) ? issue.active & -issue.active : issue.active;
  const size_t address = issue.operation().indexOf(OperandName::Address);
  const auto* values = issue.source<uint64_t>(OperandName::Data);
  for (const unsigned lane : SetBits(lanes)) {
    uint64_t& counter = *issue.pointer<uint64_t>(address, lane);
    counter = IsMaximum ? std::max(counter, values[lane]) : counter + values[lane];
  }
}

void askHost(const Issue& issue) {
  Lanes<uint64_t> answers{};
  issue.launch->toolHost->serve(issue, issue.readUniform(OperandName::Function),
                                issue.source<uint64_t>(OperandName::Data), answers);
  copyLanes(issue.active, issue.result<uint64_t>(), answers.data());
}

}  // namespace

Handler toolHandler(const Operation& operation) {
  switch (operation.opcode()) {
  case Opcode::ToolUpdate: return operation.has(Modifier::Max) ? update<true> : update<false>;
  case Opcode::ToolHost: return askHost;
  case Opcode::ToolFootprint: return measureFootprint;
  case Opcode::ToolConflicts: return countBankConflicts;
  default: return nullptr;
  }
}

}  // namespace ocelot::emulator
