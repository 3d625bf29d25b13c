// Launches every job at several sizes, for `ocelot model` to learn from. A size is a percentage of
// the items in the job's usual size.
//
//   sweep PERCENT...

#include <fmt/core.h>

#include <cmath>
#include <stdexcept>
#include <string>

#include "inputs.h"
#include "jobs.h"
#include "side.h"

namespace benchmark {
namespace {

/// The first launch of a size finds the caches cold.
constexpr int kRepeats = 2;

Job resized(Job job, double part) {
  if (job.grid[1] > 1) {
    const int side = kWideTile * int(std::ceil(job.n * std::sqrt(part) / int{kWideTile}));
    for (unsigned& blocks : job.grid) blocks = blocks * side / job.n;
    job.n = side;
    return job;
  }
  const auto blocks = unsigned(std::ceil(job.grid[0] * part));
  // In these two, `n` describes the layout of the input.
  if (const std::string_view name = job.name; name != "softmax" && name != "sparse_product")
    job.n = int(job.n / job.grid[0] * blocks);
  job.grid[0] = blocks;
  return job;
}

void sweep(std::span<char*> percentages) {
  const std::unique_ptr<Side> side = makeCudaSide();
  fillInputs(side->arrays());
  std::fill_n(side->arrays().out, kLength, 0);
  for (const char* text : percentages) {
    const double percent = std::stod(text);
    if (std::isnan(percent) || percent <= 0 || percent > 100)
      throw std::runtime_error("a size must be above 0 and at most 100");
    for (const Job& usual : jobs()) {
      const Job job = resized(usual, percent / 100);
      const std::function<void()> run = side->prepare(job);
      for (int repeat = 0; repeat < kRepeats; ++repeat) run();
    }
  }
}

}  // namespace
}  // namespace benchmark

int main(int argc, char** argv) try {
  if (argc < 2) throw std::runtime_error("usage: sweep PERCENT...");
  benchmark::sweep({argv + 1, argv + argc});
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
