#include "runtime/devices/compile_queue.h"

#include <fmt/core.h>

#include <thread>

#include "emulator/executable.h"
#include "ocelot/support/cores.h"
#include "ocelot/support/demangle.h"
#include "ocelot/support/error.h"
#include "ocelot/support/text.h"
#include "runtime/devices/fault_guard.h"

namespace ocelot::runtime {
namespace {

using namespace std::chrono_literals;

// docs/compiling.md says how these costs were measured.
constexpr auto kLoadLlvmCost = 40ms;
constexpr CostModel kLookUpCost{500us, 3us};
constexpr CostModel kUnitCost{10ms, 600us};

constexpr int kHeatPerLookUpCost = 2;
constexpr int kUnitCostPerHeat = 4;
constexpr double kBudgetShare = 0.75;
/// The queue looks for work each time that kernels have run for this long.
constexpr std::chrono::nanoseconds kReviewInterval = 2ms;

void reportStayingEmulated(const kernel::Kernel& kernel, const std::exception_ptr& failure) try {
  std::rethrow_exception(failure);
} catch (const std::exception& error) {
  report(fmt::format("kernel `{}` stays in the emulator: {}", demangle(kernel.name), error.what()));
}

}  // namespace

size_t CompileJob::operations() const { return executable_.instructions().size(); }

bool CompileJob::hasStepToTake() const {
  if (isFinal() || failure_) return false;
  return compilation_ ? nextUnit_ < compilation_->missingUnits().size() : runningSteps_ == 0;
}

void CompileJob::reportCompiled() const {
  const size_t units = compilation_->missingUnits().size();
  report(fmt::format("{} `{}` for thread blocks of {}{}", units == 0 ? "loaded" : "compiled",
                     shortName(executable_.kernel().name), blockDim_.text(),
                     units == 0 ? " from the cache" : ", in " + counted(units, "unit")));
}

CompileQueue::CompileQueue(const Settings& settings, unsigned workers)
    : translator_(settings, [this] { shutDown(); }),
      maxThreads_(workers),
      isPrecompiling_(settings.isPrecompiling),
      isVerbose_(settings.isVerbose),
      lookUpCost_(kLookUpCost),
      unitCost_(kUnitCost) {}

void CompileQueue::addHeat(CompileJob& job, Duration time) {
  const Duration heat(job.heatInNanoseconds_ += time.count());
  if (!job.isQueued_ && heat >= kHeatPerLookUpCost * kLookUpCost.predict(job.operations())) {
    const std::scoped_lock lock(mutex_);
    enqueue(job);
  }
  addKernelTime(time);
}

void CompileQueue::addKernelTime(Duration time) {
  const Duration before(kernelNanoseconds_.fetch_add(time.count()));
  if (before / kReviewInterval == (before + time) / kReviewInterval) return;
  const GuardPause pause;
  const std::scoped_lock lock(mutex_);
  startThreadIfUseful();
}

void CompileQueue::enqueue(CompileJob& job) {
  if (!job.isQueued_.exchange(true)) jobs_.push_back(&job);
}

void CompileQueue::compileAndWait(CompileJob& job) {
  if (!job.isFinal()) {
    const GuardPause pause;
    Lock lock(mutex_);
    job.isAwaited_ = true;
    enqueue(job);
    while (!job.isFinal() && !isShutDown_) {
      if (job.hasStepToTake()) {
        takeStep(job, lock);
      } else {
        stepEnded_.wait(lock);
      }
    }
  }
  if (job.isFinal() && job.failure_) std::rethrow_exception(job.failure_);
}

void CompileQueue::withdraw(CompileJob& job) {
  if (!job.isQueued_) return;
  Lock lock(mutex_);
  std::erase(jobs_, &job);
  stepEnded_.wait(lock, [&] { return job.runningSteps_ == 0 || hasStopped_; });
}

void CompileQueue::shutDown() {
  Lock lock(mutex_);
  isShutDown_ = true;
  const std::vector<pthread_t> expendable = threads_;
  lock.unlock();
  const size_t stopped = translator_.shutDown(expendable);
  lock.lock();
  stepEnded_.wait(lock, [&] { return runningSteps_ == stopped; });
  hasStopped_ = true;
  stepEnded_.notify_all();
}

CompileQueue::Duration CompileQueue::costOfNextStep(const CompileJob& job) const {
  if (job.compilation_) return unitCost_.predict(job.compilation_->missingUnits()[job.nextUnit_]);
  return lookUpCost_.predict(job.operations()) + (isLlvmLoaded_ ? 0ms : kLoadLlvmCost);
}

/// The job's heat over the cost of the steps that are known to be left, or 0 if they are not due.
double CompileQueue::rankOf(const CompileJob& job) const {
  const Duration heat(job.heatInNanoseconds_);
  const Duration cost =
      job.compilation_ ? unitCost_.predict(job.operationsLeft_,
                                           job.compilation_->missingUnits().size() - job.nextUnit_)
                       : lookUpCost_.predict(job.operations());
  if (job.compilation_ && kUnitCostPerHeat * heat < cost) return 0;
  return double(heat.count()) / double(cost.count() + 1);
}

/// Background steps use at most half of the cores, which the workers need.
CompileJob* CompileQueue::chooseJob() const {
  if (isShutDown_) return nullptr;
  CompileJob* best = nullptr;
  std::pair<bool, double> bestRank{};
  for (CompileJob* job : jobs_) {
    if (!job->hasStepToTake()) continue;
    if (job->isAwaited_) return runningSteps_ < maxThreads_ ? job : nullptr;
    if (const std::pair rank(!job->compilation_, rankOf(*job)); rank > bestRank)
      std::tie(best, bestRank) = std::pair(job, rank);
  }
  if (best == nullptr || runningSteps_ >= (maxThreads_ + 1) / 2) return nullptr;
  const Duration budget(int64_t(kBudgetShare * double(kernelNanoseconds_)));
  return spent_ + costOfNextStep(*best) <= budget ? best : nullptr;
}

// A thread ends when it finds nothing to do. Each starts the next, if there is work for one more.
void CompileQueue::startThreadIfUseful() {
  if (isThreadStarting_ || chooseJob() == nullptr) return;
  try {
    std::thread([this] { serve(); }).detach();
    isThreadStarting_ = true;
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): kernels can be emulated
  }
}

void CompileQueue::serve() {
  becomeRuntimeThread();
  Lock lock(mutex_);
  isThreadStarting_ = false;
  threads_.push_back(::pthread_self());
  while (CompileJob* job = chooseJob()) takeStep(*job, lock);
  std::erase(threads_, ::pthread_self());
}

void CompileQueue::takeStep(CompileJob& job, Lock& lock) {
  using Clock = std::chrono::steady_clock;
  translator::Compilation* const compilation = job.compilation_.get();
  const bool isCharged = !job.isAwaited_;
  const Duration predicted = costOfNextStep(job);
  const size_t unit = compilation != nullptr ? job.nextUnit_++ : 0;
  const size_t size = compilation != nullptr ? compilation->missingUnits()[unit] : job.operations();
  if (compilation != nullptr) job.operationsLeft_ -= size;
  if (isCharged) spent_ += predicted;
  ++job.runningSteps_;
  ++runningSteps_;
  startThreadIfUseful();
  lock.unlock();

  const Clock::time_point start = Clock::now();
  Clock::time_point loaded = start;
  std::unique_ptr<translator::Compilation> begun;
  std::exception_ptr failure;
  try {
    if (compilation != nullptr) {
      compilation->compileUnit(unit);
    } else if (translator::Translator* translator = translator_.get()) {
      loaded = Clock::now();
      begun = translator->begin(job.executable_, job.blockDim_, {job.assumptions_});
    }
  } catch (...) {
    failure = std::current_exception();
  }
  const Clock::time_point end = Clock::now();

  lock.lock();
  isLlvmLoaded_ = true;
  (compilation != nullptr ? unitCost_ : lookUpCost_).observe(size, end - loaded);
  if (isCharged) spent_ += end - start - predicted;
  if (failure) job.failure_ = failure;
  if (begun) {
    for (const size_t operations : begun->missingUnits()) job.operationsLeft_ += operations;
    job.compilation_ = std::move(begun);
  }
  --runningSteps_;
  if (--job.runningSteps_ == 0 && !(job.compilation_ && job.hasStepToTake())) settle(job);
  stepEnded_.notify_all();
}

// The emulator gives the same results, so a failure in the background costs only speed.
void CompileQueue::settle(CompileJob& job) {
  if (job.failure_ && !job.isAwaited_) {
    reportStayingEmulated(job.executable_.kernel(), std::exchange(job.failure_, nullptr));
  } else if (job.compilation_ && !job.failure_) {
    job.code_ = job.compilation_->takeCode();
    if (isVerbose_ && job.code_) job.reportCompiled();
  }
  job.compilation_.reset();
  job.isFinal_.store(true, std::memory_order_release);
  std::erase(jobs_, &job);
}

}  // namespace ocelot::runtime
