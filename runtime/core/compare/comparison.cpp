#include "runtime/core/compare/comparison.h"

#include <fmt/core.h>

#include <cstring>

#include "ocelot/lowering/call_graph.h"
#include "ocelot/support/demangle.h"
#include "ocelot/support/error.h"
#include "ocelot/support/text.h"
#include "runtime/core/compare/differences.h"
#include "runtime/core/platform.h"
#include "runtime/core/work/device_runtime.h"

namespace ocelot::runtime {
namespace {

/// Serves the run that is rolled back, so that it leaves no trace outside memory.
class Rehearsal final : public emulator::Host {
 public:
  explicit Rehearsal(const KernelLaunch& launch) : real_(launch) {}

  void print(std::string_view /*text*/) override {}
  void* allocate(size_t /*size*/, size_t /*alignment*/) override { return nullptr; }
  bool release(void* /*address*/) override { return false; }
  const emulator::Texture* texture(uint64_t handle) const override { return real_.texture(handle); }
  uint64_t call(const emulator::RuntimeCall& call) override { return real_.call(call); }

 private:
  DeviceRuntime real_;
};

/// Heaps cannot be rolled back.
bool usesHeap(const Function::Loaded& kernel) {
  lowering::CallGraph calls(*kernel.program, kernel.entry);
  for (const ptx::FunctionId function : calls.functions()) {
    for (const ptx::Statement& statement : kernel.program->body(function).statements) {
      const auto* call = std::get_if<ptx::Instruction>(&statement);
      if (call == nullptr || call->mnemonic.opcode() != ptx::Opcode::Call) continue;
      for (const ptx::FunctionId callee : calls.targetsOf(function, callOperands(*call)))
        if (lowering::isOfHeap(kernel.program->function(callee).name)) return true;
    }
  }
  return false;
}

struct Saved {
  std::span<std::byte> live() const { return {allocation.start, allocation.size}; }

  Allocation allocation;
  std::vector<std::byte> bytes;
};

std::vector<Saved> save(const Memory& memory) {
  std::vector<Saved> all;
  for (const Allocation& allocation : memory.allocations())
    if (allocation.size != 0) all.push_back({allocation, {allocation.start, allocation.end()}});
  std::ranges::sort(all, {}, [](const Saved& each) { return each.allocation.id; });
  return all;
}

/// What has not changed may be read-only.
void exchange(std::vector<Saved>& all) {
  for (Saved& saved : all)
    if (std::memcmp(saved.bytes.data(), saved.allocation.start, saved.bytes.size()) != 0)
      std::ranges::swap_ranges(saved.bytes, saved.live());
}

std::string describePlace(const KernelLaunch& launch, const Allocation& allocation,
                          uint64_t offset) {
  const std::byte* address = allocation.start + offset;
  const ptx::Program& program = *launch.loaded->program;
  for (const ptx::Variable* variable : program.placedVariables())
    if (const std::byte* start = program.addressOf(*variable, launch.segments);
        start <= address && address < start + variable->size())
      return fmt::format("byte {} of the variable `{}`", address - start, demangle(variable->name));
  std::string place = fmt::format("byte {} of the {} bytes at {}", offset, allocation.size,
                                  static_cast<const void*>(allocation.start));
  for (unsigned number = 1; const auto [start, size] : launch.kernel().parameters) {
    const std::byte* pointer = nullptr;
    if (size == sizeof pointer)
      std::memcpy(static_cast<void*>(&pointer), launch.arguments->bytes() + start, size);
    if (allocation.start <= pointer && pointer < allocation.end())
      return fmt::format("{}, which argument {} points into,", place, number);
    ++number;
  }
  return place;
}

}  // namespace

void Comparison::tell(const KernelLaunch& launch, uint64_t number, const std::string& message) {
  if (toldOf_.insert(launch.function->name()).second)
    report(
        fmt::format("{}, in selected launch {}: {}", launch.function->describe(), number, message));
}

void Comparison::run(const KernelLaunch& launch, const emulator::Launch& grid, Backend own,
                     const std::function<void()>& runOwn) {
  Platform& platform = launch.context->platform;
  const Function::Loaded& kernel = *launch.loaded;
  const Backend other = platform.settings.comparedWith.value_or(own);
  const uint64_t number = launches_++;
  if (other == own || usesHeap(kernel)) {
    tell(launch, number,
         other == own ? fmt::format("not compared, since it runs on {} anyway", nameOf(own))
                      : "not compared, since it uses the device heap");
    return runOwn();
  }

  std::vector<Saved> saved = save(platform.memory);
  std::optional<std::string> complaint;
  try {
    Rehearsal host(launch);
    emulator::Launch rehearsed = grid;
    rehearsed.host = &host;
    RunReport ignored;
    kernel.variant(platform, {other}).kernel->run(rehearsed, ignored);
  } catch (const std::runtime_error& error) {
    complaint = fmt::format("it fails on {}: {}", nameOf(other), error.what());
  }
  exchange(saved);
  platform.backends.noteHostWrites();
  ++compared_;
  runOwn();

  const StoredFloats floats = StoredFloats::of(*kernel.program, kernel.entry);
  for (const Saved& theirs : saved) {
    if (complaint) break;
    if (const auto found =
            firstDifference(theirs.live(), theirs.bytes, floats, platform.settings.tolerance))
      complaint = fmt::format("{} is {} on {}, but {} on {}",
                              describePlace(launch, theirs.allocation, found->offset), found->first,
                              nameOf(own), found->second, nameOf(other));
  }
  if (!complaint) return;
  ++differing_;
  tell(launch, number, *complaint);
}

void Comparison::finish() const {
  report(fmt::format("compared {}: {} differed", counted(compared_, "launch"),
                     differing_ == 0 ? "none" : std::to_string(differing_)));
}

}  // namespace ocelot::runtime
