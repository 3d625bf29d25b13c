#include "emulator/check/reporter.h"

#include <fmt/core.h>

#include <filesystem>

#include "emulator/executable.h"

namespace ocelot::emulator::check {

records::ThreadPlace Reporter::placeOf(Actor actor, uint64_t block) const {
  const kernel::Kernel& kernel = block_->executable().kernel();
  const kernel::Origin& origin = kernel.origins[actor.instruction->operation->origin];
  const std::filesystem::path file =
      origin.sourceLine != 0 ? kernel.sourceFiles[origin.sourceFile] : "";
  return {file.lexically_normal(), origin.sourceLine, origin.ptxLine,
          block_->launch().grid.pointAt(block), block_->launch().block.pointAt(actor.thread)};
}

std::string Reporter::announce(records::Finding finding, Problem problem, Actor actor,
                               const Instruction* partner, unsigned count) {
  // The copies of an unrolled source line are one finding, and so is a race seen from either end.
  const auto lineOf = [this](const Instruction* instruction) -> std::string {
    if (instruction == nullptr) return "";
    const records::ThreadPlace place = placeOf({instruction});
    return fmt::format("{}:{}", place.file, place.file.empty() ? place.ptxLine : place.line);
  };
  const std::string own = lineOf(actor.instruction);
  const std::string other = lineOf(partner);
  const bool isStore =
      problem <= Problem::Misaligned && actor.instruction->operation->opcode() == Opcode::St;
  finding.symbol = block_->executable().kernel().name;
  finding.place = placeOf(actor);
  finding.count = count;
  std::string key = fmt::format("{} {} {} {} {}", int(problem), isStore, finding.symbol,
                                std::max(own, other), std::min(own, other));
  finding.key = key;
  sink_.found(std::move(finding));
  return key;
}

void Reporter::flush() {
  for (auto& [identity, entry] : entries_)
    if (entry.repeats != 0) sink_.repeated(entry.key, std::exchange(entry.repeats, 0));
}

}  // namespace ocelot::emulator::check
