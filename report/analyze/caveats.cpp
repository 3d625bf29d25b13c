#include "report/analyze/caveats.h"

#include <fmt/format.h>

#include <algorithm>

#include "ocelot/support/text.h"
#include "report/analyze/formatting.h"

namespace ocelot::reports {
namespace {

using Sentences = std::vector<std::string>;

std::string filtersAmong(const Header& header, std::initializer_list<std::string> keys) {
  std::vector<std::string> filters;
  for (std::string key : keys) {
    const auto given = header.selection.find(key);
    if (given == header.selection.end()) continue;
    std::ranges::replace(key, '_', '-');
    filters.push_back(fmt::format("--{} {}", key, abbreviate(given->second, 100)));
  }
  return fmt::format("{}", fmt::join(filters, " "));
}

bool lacksLines(const KernelTotals& kernel) {
  return !kernel.instructions.empty() &&
         std::ranges::all_of(kernel.instructions,
                             [](const Instruction& site) { return site.line == 0; });
}

void explainFilters(const RunTotals& run, Sentences& caveats) {
  const Header& header = run.processes.front().header;
  const std::string ofLaunches = filtersAmong(header, {"kernel", "launches"});
  const std::string ofSites = filtersAmong(header, {"lines", "instructions"});
  uint64_t measured = 0;
  std::vector<std::string> names;
  for (const KernelTotals* kernel : run.kernelsByTime()) {
    measured += kernel->measured.count;
    names.push_back(kernel->name);
  }
  if (!ofLaunches.empty() && measured == 0) {
    caveats.push_back(
        fmt::format("{} matched nothing, so nothing was measured. The program launched {}.",
                    ofLaunches, formatList(names)));
  } else if (!ofLaunches.empty()) {
    caveats.push_back(fmt::format("The counts are of the {} that {} selected, out of {}.",
                                  counted(measured, "launch"), ofLaunches, run.launches().count));
  }
  if (!ofSites.empty() && run.selectedSites == 0) {
    const bool needsLines =
        header.selection.contains("lines") && std::ranges::any_of(run.kernels, lacksLines);
    caveats.push_back(
        fmt::format("{} matched nothing, so no instruction was measured.{}", ofSites,
                    needsLines ? " Source lines need a program compiled with -lineinfo." : ""));
  } else if (!ofSites.empty()) {
    caveats.push_back(
        fmt::format("The counts are only of the instructions that {} selected.", ofSites));
  }
}

/// Adds `sentence`, with the kernels that pass `test` in place of its `{}`, if there are any.
template <class Test>
void explainKernels(const RunTotals& run, Test test, std::string_view sentence,
                    Sentences& caveats) {
  std::vector<std::string> names;
  for (const KernelTotals* kernel : run.kernelsByTime())
    if (test(*kernel)) names.push_back(kernel->name);
  if (!names.empty()) caveats.push_back(fmt::format(fmt::runtime(sentence), formatList(names)));
}

void explainTimes(const RunTotals& run, Sentences& caveats) {
  const bool isOnGpu = run.engines.size() == 1 && run.engines.contains("gpu");
  std::string sentence = isOnGpu ? "Times are the GPU's." : "Times on a CPU are not a GPU's.";
  if (run.engines.contains("emulator") || run.engines.contains("mixed"))
    sentence += " Some launches were emulated, which --backend jit avoids.";
  if (!run.tools.empty())
    sentence += fmt::format(
        " Times are inflated by the tool{} {}; --tool none measures them alone.",
        run.tools.size() == 1 ? "" : "s", formatList({run.tools.begin(), run.tools.end()}));
  caveats.push_back(sentence);
}

}  // namespace

std::string filtersOf(const Header& header) {
  return filtersAmong(header, {"kernel", "launches", "lines", "instructions", "sample_blocks"});
}

std::string checkVerdictOf(const RunTotals& run) {
  return fmt::format("The checker found {} and {}{}.", counted(run.checkErrors, "error"),
                     counted(run.checkWarnings, "warning"),
                     run.uncheckedLaunches == 0
                         ? ""
                         : fmt::format(", and skipped or could not finish {}",
                                       counted(run.uncheckedLaunches, "launch")));
}

std::vector<std::string> caveatsOf(const RunTotals& run) {
  if (run.processes.empty() && run.isChecked) return {};
  if (run.launches().count == 0)
    return {run.libraryCalls.empty()
                ? "The program launched no kernel."
                : "The program launched no kernel of its own. Times on a CPU are not a GPU's."};
  Sentences caveats;
  explainFilters(run, caveats);
  if (run.distinctRuns() > 1)
    caveats.push_back(fmt::format("These files are of {} different runs, which are added together.",
                                  run.distinctRuns()));
  using Kernel = const KernelTotals&;
  explainKernels(
      run, [](Kernel kernel) { return kernel.failed != 0; },
      "Launches of {} failed, and count only what ran before the fault.", caveats);
  explainKernels(
      run, [](Kernel kernel) { return kernel.scheduleDependent != 0; },
      "The counts of {} depend on scheduling, because of polling, and can differ from run to run.",
      caveats);
  explainKernels(
      run, [](Kernel kernel) { return kernel.sampled != 0; },
      "The counts of {} are of sampled blocks, and are not scaled up.", caveats);
  explainKernels(
      run,
      [](Kernel kernel) {
        return std::ranges::any_of(kernel.recordStreams,
                                   [](const auto& stream) { return stream.second.dropped != 0; });
      },
      "Records of {} were dropped; a larger --stream-size keeps more.", caveats);
  explainKernels(
      run, [](Kernel kernel) { return kernel.counts["unmeasured_requests"] != 0; },
      "Some accesses of {} are not among the sectors and bank conflicts: the factors of warpgroup "
      "products, or on a GPU those through textures and tensor maps.",
      caveats);
  explainKernels(run, lacksLines,
                 "Compile with -lineinfo to see source lines instead of PTX lines for {}.",
                 caveats);
  if (const ModelledGpu* gpu = run.modelledGpu())
    caveats.push_back(
        fmt::format("Estimates come from a model of the {}, not from a measurement, and leave out "
                    "copies and library calls.",
                    abbreviate(gpu->name, 60)));
  explainTimes(run, caveats);
  return caveats;
}

}  // namespace ocelot::reports
