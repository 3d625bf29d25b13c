#include "instrument/gpu/standalone.h"

#include "instrument/gpu/call_sequences.h"
#include "instrument/gpu/rewriter.h"
#include "ocelot/kernel/geometry.h"
#include "ocelot/ptx/printer.h"
#include "ocelot/support/error.h"

namespace ocelot::instrument {
namespace {

using namespace ptx;

/// What the expansions of tool instructions need.
constexpr std::pair kLeastVersionForTools{6U, 3U};
constexpr unsigned kLeastArchitectureForTools = 70;

bool hasTools(const Program& program) { return program.isTool(program.moduleCount() - 1); }

/// The tools' own versions are left out, so that a driver which takes the program takes them too.
void chooseTarget(const Program& program, Output& output) {
  std::pair version = hasTools(program) ? kLeastVersionForTools : std::pair{0U, 0U};
  const Module* newest = &program.moduleOf(output.entry);
  for (const FunctionId function : output.calls.functions()) {
    if (program.isTool(function.module)) continue;
    const Module& source = program.moduleOf(function);
    if (source.addressBits == 32)
      throw UnsupportedError("only PTX with `.address_size 64` can run");
    version = std::max(version, {source.majorVersion, source.minorVersion});
    if (source.architecture() > newest->architecture()) newest = &source;
  }
  Module& module = output.module;
  std::tie(module.majorVersion, module.minorVersion) = version;
  if (version >= std::pair{2U, 3U}) module.addressBits = 64;
  module.targets = newest->targets;
  std::erase(module.targets, "debug");
  if (hasTools(program) && newest->architecture() < kLeastArchitectureForTools)
    module.targets = {"sm_" + std::to_string(kLeastArchitectureForTools)};
  module.pragmas = program.moduleOf(output.entry).pragmas;
}

/// Probes take registers, and a block of any size that the program may choose must still fit.
void allowLargestBlock(Signature& kernel) {
  if (std::ranges::none_of(std::array{"maxntid", "reqntid", "maxnreg"},
                           [&](const char* name) { return kernel.directive(name) != nullptr; }))
    kernel.directives.push_back({"maxntid", {kMaxBlockThreads}});
}

}  // namespace

Standalone makeStandalone(const Program& program, FunctionId entry) {
  Output output(program, entry);
  chooseTarget(program, output);
  for (const FunctionId function : output.calls.functions()) {
    Body body = rewriteForGpu(output, function);
    closeUpCallSequences(body);
    output.module.define(output.functionFor(function).id, std::move(body));
  }
  if (hasTools(program))
    allowLargestBlock(output.module.functions[output.functionFor(entry).id].signature);
  output.result.text = print(output.module);
  return std::move(output.result);
}

}  // namespace ocelot::instrument
