// Prints the tables of docs/performance.md. Each runtime is measured in a process of its own, since
// they bring their own LLVM and TBB.
//
//   report BUILD-FOLDER INTEL-PREFIX POCL-PREFIX

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <map>
#include <regex>
#include <sstream>

#include "jobs.h"
#include "process.h"

namespace benchmark {
namespace {

/// Milliseconds, by the job's name. Empty for a runtime that is not installed.
using Times = std::map<std::string, double>;

/// The runtimes are measured in this many interleaved rounds, so that a slow spell of the machine
/// affects them all alike.
constexpr int kRounds = 3;

std::string cell(double value, std::string_view unit = "") {
  return std::isnan(value) ? "absent" : fmt::format("{:.{}f}{}", value, unit == "x" ? 2 : 1, unit);
}

double timeOf(const Times& times, const std::string& job) {
  return times.contains(job) ? times.at(job) : NAN;
}

bool hasAvx512() {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx512vl");
#else
  return false;
#endif
}

/// PTX of about the given length, for timing the compiler: arithmetic on eight live values, with
/// loads, divergent stores and a few barriers.
std::string syntheticKernel(int instructions) {
  constexpr int kInstructionsPerStep = 12;
  std::string text = R"(.version 8.0
    .target sm_75
    .address_size 64
    .entry synthetic(.param .u64 data) {
    .reg .b32 %r<8>, %t, %cell; .reg .b64 %p; .reg .pred %skip; .shared .b32 cells[512];
    ld.param.u64 %p, [data]; mov.u32 %t, %tid.x; mad.wide.u32 %p, %t, 4, %p;
    mov.u32 %cell, cells; mad.lo.s32 %cell, %t, 4, %cell;
    )";
  for (int step = 0; step < instructions / kInstructionsPerStep; ++step)
    text += fmt::format(R"(
      ld.global.u32 %t, [%p+{0}*1024]; xor.b32 %r{1}, %r{1}, %t; shr.u32 %t, %r{2}, 3;
      mad.lo.s32 %r{2}, %r{1}, %r{3}, %t; setp.lt.u32 %skip, %r{2}, %r{3}; @%skip bra after{0};
      ld.shared.u32 %t, [%cell]; add.s32 %r{3}, %r{3}, %t; st.shared.u32 [%cell], %r{3};
      after{0}: min.s32 %t, %r{1}, %r{2}; add.s32 %r{1}, %t, {0}; {4};)",
                        step, step % 8, (step + 3) % 8, (step + 5) % 8,
                        step % 50 == 49 ? "bar.sync 0" : "shl.b32 %r0, %r0, 1");
  return text + "}";
}

class Report {
 public:
  Report(std::string build, const std::string& intel, const std::string& pocl)
      : build_(std::move(build)) {
    for (int round = 0; round < kRounds; ++round) {
      measure(compiled_, underOcelot("--backend jit", "measure cuda 10"));
      measureTuned(compiled_, underOcelot("--backend jit", "tuned/tuned 3"));
      for (const char* options :
           {"--tool instructions", "--tool divergence", "--tool memory", "--kernel none"}) {
        measure(profiled_[options], underProfiler(options, "measure cuda 10"));
        measureTuned(profiled_[options], underProfiler(options, "tuned/tuned 3"));
      }
      measure(unselected_,
              underProfiler("--kernel none --host-activity off", "measure cuda 10 empty"));
      measure(openMp_, program("measure openmp 10"));
      measureOpenCl(intel_, intel);
      if (round == 0) measureOpenCl(pocl_, pocl);
      if (hasAvx512())
        measure(avx2_, underOcelot("--backend jit --cpu-features avx2", "measure cuda 10"));
      measure(oneWorker_, underOcelot("--backend jit --threads 1", "measure cuda 10 n_body"));
      measure(twoWorkers_, underOcelot("--backend jit --threads 2", "measure cuda 10 n_body"));
    }
    measure(emulated_, underOcelot("--backend emulator", "measure cuda 2"));
  }

  void printKernels() const {
    fmt::print(
        "| Kernel | Ocelot | Intel | PoCL | OpenMP | Emulator | Speed against OpenCL | Speed "
        "against "
        "OpenMP |\n|---|--:|--:|--:|--:|--:|--:|--:|\n");
    Times openCl;
    for (const Job& job : jobs()) {
      const auto of = [&](const Times& times) { return timeOf(times, job.name); };
      openCl[job.name] = std::fmin(of(intel_), of(pocl_));
      fmt::print("| {} | {} | {} | {} | {} | {} | {} | {} |\n", job.name, cell(of(compiled_)),
                 cell(of(intel_)), cell(of(pocl_)), cell(of(openMp_)), cell(of(emulated_)),
                 cell(of(openCl) / of(compiled_), "x"), cell(of(openMp_) / of(compiled_), "x"));
    }
    fmt::print("| **Geometric mean** | | | | | | **{}** | **{}** |\n\n",
               cell(meanRatio(openCl), "x"), cell(meanRatio(openMp_), "x"));
  }

  void printTools() const {
    fmt::print("\n| `ocelot profile` with | Geometric mean | Worst kernel |\n|---|--:|--:|\n");
    for (const auto& [options, times] : profiled_) {
      std::multimap<double, std::string> jobsByRatio;
      double logarithms = 0;
      for (const auto& [job, time] : times)
        if (job != "empty")
          logarithms += std::log(jobsByRatio.emplace(time / compiled_.at(job), job)->first);
      const auto& [ratio, worst] = *jobsByRatio.rbegin();
      fmt::print("| `{}` | {} | {}, {} |\n", options,
                 cell(std::exp(logarithms / double(jobsByRatio.size())), "x"), cell(ratio, "x"),
                 worst);
    }
    const auto addedBy = [&](const Times& times) {
      return cell(1000 * (times.at("empty") - compiled_.at("empty")), " µs");
    };
    fmt::print(
        "\nA launch that is not selected takes {} longer, or {} with `--host-activity off`.\n",
        addedBy(profiled_.at("--kernel none")), addedBy(unselected_));
  }

  void printOverheads() const {
    fmt::print("| Measure | Result |\n|---|--:|\n");
    row("The emulator's time over compiled code's, in geometric mean over the textbook kernels",
        cell(meanRatio(emulated_), "x"));
    row("Time with AVX2 over time with AVX-512, in geometric mean over the textbook kernels",
        cell(meanRatio(avx2_), "x"));
    row("Speed of two workers against one, on n_body",
        cell(timeOf(oneWorker_, "n_body") / timeOf(twoWorkers_, "n_body"), "x"));
    row("Launching an empty kernel and waiting for it, under Ocelot",
        cell(1000 * timeOf(compiled_, "empty"), " µs"));
    row("Launching an empty kernel and waiting for it, on Intel's OpenCL runtime",
        cell(1000 * timeOf(intel_, "empty"), " µs"));
    const Run bare = fastestOf(program("small"), 10);
    const Run started = fastestOf(underOcelot("", "small 1"), 10);
    row("Time and memory that Ocelot's start-up adds to a one-kernel program",
        cell(started.milliseconds - bare.milliseconds, " ms, ") +
            cell(started.peakMegabytes - bare.peakMegabytes, " MB"));
    row("A one-kernel program's time on the default back end with an empty cache, over the "
        "emulator's, at worst",
        cell(worstColdStartRatio(), "x"));
  }

  void printCompileTimes() const {
    fmt::print("\n| Kernel | AVX-512 | AVX2 |\n|---|--:|--:|\n");
    printCompileTime("CUB's radix sort", "--kernel Onesweep --block 384 " + program("large.o"));
    for (const int instructions : {8'600, 86'000}) {
      std::ofstream(build_ + "/benchmarks/synthetic.ptx") << syntheticKernel(instructions);
      printCompileTime("A synthetic kernel", program("synthetic.ptx"));
    }
  }

 private:
  static void row(std::string_view measure, std::string_view result) {
    fmt::print("| {} | {} |\n", measure, result);
  }

  std::string program(std::string_view words) const {
    return fmt::format("'{}/benchmarks/'{}", build_, words);
  }

  std::string underOcelot(std::string_view options, std::string_view words,
                          std::string_view command = "run") const {
    return fmt::format("'{}/bin/ocelot' {} --cache-size 0 {} {}", build_, command, options,
                       program(words));
  }

  std::string underProfiler(std::string_view options, std::string_view words) const {
    return underOcelot(
        fmt::format("--backend jit --output '{}/benchmarks/profile.jsonl' {}", build_, options),
        words, "profile");
  }

  /// Reads Ocelot's column from the table of the tuned kernels.
  static void measureTuned(Times& times, const std::string& command) {
    const std::string table = run(command).output;
    const std::regex row(R"(\| (\w+) \| ([\d.]+) \|)");
    for (std::sregex_iterator at(table.begin(), table.end(), row), end; at != end; ++at)
      times[at->str(1)] = std::fmin(std::stod(at->str(2)), timeOf(times, at->str(1)));
  }

  static void measure(Times& times, const std::string& command) {
    std::istringstream lines(run(command).output);
    std::string job;
    for (double time = 0; lines >> job >> time;) times[job] = std::fmin(time, timeOf(times, job));
  }

  void measureOpenCl(Times& times, const std::string& prefix) const {
    if (std::filesystem::exists(prefix + "/etc/OpenCL/vendors"))
      measure(times,
              fmt::format("LD_LIBRARY_PATH='{0}/lib' OCL_ICD_VENDORS='{0}/etc/OpenCL/vendors' {1}",
                          prefix, program("measure opencl 10")));
  }

  /// The geometric mean of these times over those of compiled code.
  double meanRatio(const Times& times) const {
    double logarithms = 0;
    for (const Job& job : jobs())
      logarithms += std::log(timeOf(times, job.name) / timeOf(compiled_, job.name));
    return std::exp(logarithms / double(jobs().size()));
  }

  /// The default back end's time over the emulator's, at the worst amount of work. That is a run
  /// that ends just after compiling has begun.
  double worstColdStartRatio() const {
    double worst = 0;
    for (int steps = 64; steps <= 8192; steps += steps / 2) {
      const auto timeOn = [&](std::string_view options) {
        return fastestOf(underOcelot(options, fmt::format("small {}", steps)), 5).milliseconds;
      };
      worst = std::max(worst, timeOn("") / timeOn("--backend emulator"));
    }
    return worst;
  }

  void printCompileTime(std::string_view what, std::string_view arguments) const {
    const std::string inspect = fmt::format("'{}/bin/ocelot' inspect {}", build_, arguments);
    const std::string summary = run(inspect).output;
    std::smatch size;
    std::regex_search(summary, size, std::regex("\\d+ instructions"));
    const auto seconds = [&](std::string_view level) {
      return cell(
          run(fmt::format("{} --asm --cpu-features {}", inspect, level)).milliseconds / 1000, " s");
    };
    const std::string avx512 = seconds("avx512");
    fmt::print("| {}, {} | {} | {} |\n", what, size.str(), avx512, seconds("avx2"));
  }

  std::string build_;
  Times compiled_, emulated_, avx2_, oneWorker_, twoWorkers_, intel_, pocl_, openMp_, unselected_;
  std::map<std::string, Times> profiled_;
};

}  // namespace
}  // namespace benchmark

int main(int argc, char** argv) try {
  if (argc != 4) throw std::runtime_error("run this through scripts/benchmark");
  const benchmark::Report report(argv[1], argv[2], argv[3]);
  report.printKernels();
  report.printOverheads();
  report.printCompileTimes();
  report.printTools();
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  std::fputs("\n", stderr);
  return 1;
}
