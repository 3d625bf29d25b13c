#include "ocelot/analysis/index_values.h"

#include <bitset>

#include "ocelot/analysis/known_signs.h"
#include "ocelot/analysis/use_counts.h"

namespace ocelot::analysis {
namespace {

using namespace kernel;

using ThreadSet = std::bitset<kMaxBlockThreads>;

/// For each basic block, the threads that may get there.
std::vector<ThreadSet> findReachingThreads(const Kernel& kernel, const IndexValues& indices,
                                           size_t threadCount) {
  std::vector<ThreadSet> reaching(kernel.blocks.size());
  reaching[0] = ~ThreadSet() >> (kMaxBlockThreads - threadCount);
  for (bool changed = true; std::exchange(changed, false);) {
    for (BlockId id = 0; id < kernel.blocks.size(); ++id) {
      const BasicBlock& block = kernel.blocks[id];
      const auto conditions =
          block.isBranch() ? indices.valuesOf(block.condition.reg()) : std::span<uint64_t>();
      const auto follow = [&](BlockId target, bool isTaken) {
        if (target == kExit) return;
        ThreadSet added = reaching[id] & ~reaching[target];
        for (size_t thread = 0; thread < conditions.size(); ++thread)
          if ((conditions[thread] != 0) != isTaken) added.reset(thread);
        reaching[target] |= added;
        changed |= added.any() && target <= id;
      };
      follow(block.next, false);
      if (block.isBranch()) follow(block.taken, true);
    }
  }
  return reaching;
}

/// The pattern that holds in each vector that has one of the threads.
Pattern commonPattern(std::span<const uint64_t> values, const ThreadSet& threads, unsigned lanes,
                      unsigned bits) {
  const Pattern varying = Pattern::varying(lanes, bits);
  std::optional<Pattern> common;
  for (size_t first = 0; first < values.size() && common != varying; first += lanes) {
    if ((threads >> first & ThreadSet(lowBits(lanes))).none()) continue;
    Pattern::Offsets offsets{};
    std::ranges::copy(values.subspan(first, lanes), offsets.begin());
    const Pattern own = Pattern::constant(lanes, bits, offsets);
    if (bits == 1 && !own.isUniform()) return varying;
    common = common ? common->meet(own) : own;
  }
  return common.value_or(varying);
}

/// Gives each thread that is not among `threads` the value of one in its vector that is.
std::vector<uint64_t> withAbsentThreadsFilled(std::vector<uint64_t> values,
                                              const ThreadSet& threads, unsigned lanes) {
  for (size_t first = 0; first < values.size(); first += lanes) {
    const auto present = (threads >> first & ThreadSet(lowBits(lanes))).to_ullong();
    for (size_t lane = 0; present != 0 && lane < lanes; ++lane)
      if (!threads[first + lane]) values[first + lane] = values[first + std::countr_zero(present)];
  }
  return values;
}

/// Fills in the values of absent threads, and updates the pattern, if that makes it uniform.
bool makeUniform(std::vector<uint64_t>& values, Pattern& pattern, const ThreadSet& threads,
                 unsigned lanes, unsigned bits) {
  if (pattern.isUniform() || values.empty()) return false;
  std::vector<uint64_t> filled = withAbsentThreadsFilled(values, threads, lanes);
  const Pattern better = commonPattern(filled, threads, lanes, bits);
  if (!better.isUniform()) return false;
  pattern = better;
  values = std::move(filled);
  return true;
}

}  // namespace

IndexValues::IndexValues(const Kernel& kernel, const Specialization& specialization)
    : threadCount_(alignUp(unsigned(specialization.block.volume()), specialization.lanes)),
      values_(kernel.registerBits.size()) {
  std::ranges::transform(kernel.registerBits, std::back_inserter(bounds_), Interval::anything);
  for (const auto& [reg, value] : specialization.assumptions.values)
    bounds_[reg] = Interval::exactly(value, kernel.registerBits[reg]);
  const std::vector<UseCount> uses = countUses(kernel);
  const auto signs = findKnownSigns(kernel, specialization);
  for (const BasicBlock& block : kernel.blocks) {
    for (const Operation& operation : block.operations) {
      if (operation.results.size() != 1 || uses[operation.results[0]].writes != 1) continue;
      if (const auto sign = signs.find(&operation); sign != signs.end()) {
        bounds_[operation.results[0]] = Interval::exactly(sign->second, operation.a().bits);
      } else if (operation.opcode() == Opcode::ReadSpecial) {
        evaluateInput(operation, specialization);
      } else if (hasIntervalRule(operation)) {
        evaluateOperation(operation);
      }
    }
  }
  findPatterns(kernel, specialization);
}

const Pattern* IndexValues::patternOf(Register reg) const {
  const auto found = patterns_.find(reg);
  return found != patterns_.end() ? &found->second : nullptr;
}

Interval IndexValues::boundsOf(const Value& value) const {
  return value.isConstant ? Interval::exactly(value.payload, value.bits) : bounds_[value.reg()];
}

void IndexValues::evaluateInput(const Operation& read, const Specialization& specialization) {
  const auto input = Input(read.input().payload);
  const Register result = read.results[0];
  bounds_[result] = boundsOfInput(input, bounds_[result].bits, specialization);
  if (input > Input::ThreadIndex || specialization.isScalar) return;
  for (unsigned thread = 0; thread < threadCount_; ++thread)
    values_[result].push_back(threadCoordinate(input, specialization.block, thread));
}

void IndexValues::evaluateOperation(const Operation& operation) {
  const Register result = operation.results[0];
  const unsigned bits = bounds_[result].bits;
  std::vector<Interval> sources;
  std::vector<std::pair<Interval*, std::span<const uint64_t>>> perThread;
  sources.reserve(operation.sources.size());
  bool dependsOnlyOnThread = true;
  for (const Value& source : operation.sources) {
    if (sources.emplace_back(boundsOf(source)).isExact()) continue;
    perThread.emplace_back(&sources.back(), values_[source.reg()]);
    dependsOnlyOnThread &= !values_[source.reg()].empty();
  }
  bounds_[result] = evaluate(operation, sources, bits);
  if (bounds_[result].isExact() || !dependsOnlyOnThread) return;

  std::vector<uint64_t> values;
  for (unsigned thread = 0; thread < threadCount_; ++thread) {
    for (const auto& [source, all] : perThread)
      *source = Interval::exactly(all[thread], source->bits);
    const Interval own = evaluate(operation, sources, bits);
    if (!own.isExact()) return;
    values.push_back(own.first);
  }
  values_[result] = std::move(values);
}

void IndexValues::findPatterns(const Kernel& kernel, const Specialization& specialization) {
  const unsigned lanes = specialization.lanes;
  const auto reaching = findReachingThreads(kernel, *this, specialization.block.volume());
  for (BlockId id = 0; id < kernel.blocks.size(); ++id) {
    for (const Operation& operation : kernel.blocks[id].operations) {
      for (const Register reg : operation.results) {
        const Interval& bounds = bounds_[reg];
        Pattern pattern = bounds.isExact()
                              ? Pattern::constant(lanes, bounds.bits, bounds.first)
                              : commonPattern(values_[reg], reaching[id], lanes, bounds.bits);
        if (makeUniform(values_[reg], pattern, reaching[id], lanes, bounds.bits))
          filled_.insert(reg);
        const auto isFilled = [this](const Value& source) {
          return !source.isConstant && filled_.contains(source.reg());
        };
        if (std::ranges::any_of(operation.sources, isFilled)) filled_.insert(reg);
        if (!pattern.isVarying()) patterns_.emplace(reg, pattern);
      }
    }
  }
}

}  // namespace ocelot::analysis
