// Runs the selected launches under the checkers and the debugger, and passes on what they find.

#include <set>

#include "emulator/check/checker.h"
#include "emulator/debug/debugger.h"
#include "ocelot/records/finding_channel.h"
#include "ocelot/support/error.h"
#include "runtime/core/examine/memory_tracker.h"
#include "runtime/core/observe/examiner.h"
#include "runtime/core/platform.h"

namespace ocelot::runtime {
namespace {

namespace check = emulator::check;
using records::Finding;
using records::LaunchEvent;

/// Sends each finding once, and after that only counts.
class Outlet final : public check::FindingSink {
 public:
  explicit Outlet(const CheckSettings& settings) : showsFindings_(settings.isDebugging) {
    if (!settings.channel.empty()) channel_.emplace(settings.channel);
  }

  void send(const records::ChannelMessage& message) {
    if (channel_) records::send(*channel_, message);
  }

  /// Returns whether the finding is new.
  bool admit(const Finding& finding) {
    std::unique_lock lock(mutex_);
    const bool isNew = keys_.insert(finding.key).second;
    if (isNew) {
      send(finding);
    } else {
      repeated(finding.key, finding.count);
    }
    lock.unlock();
    if (isNew && showsFindings_) report(describe(finding));
    return isNew;
  }

  void found(Finding finding) override { admit(finding); }
  void repeated(const std::string& key, uint64_t count) override {
    send(records::Repeats{key, count});
  }

 private:
  bool showsFindings_;
  std::optional<records::RecordFile> channel_;
  std::mutex mutex_;
  std::set<std::string> keys_;
};

/// Adds what only the runtime knows of a launch to its findings.
class LaunchSink final : public check::FindingSink {
 public:
  LaunchSink(Outlet& outlet, check::SharedCallStack caller,
             emulator::debug::LaunchDebugger* debugger)
      : outlet_(outlet), caller_(std::move(caller)), debugger_(debugger) {}

  void found(Finding finding) override {
    finding.calledAt = *caller_;
    if (outlet_.admit(finding) && debugger_ != nullptr) debugger_->onFinding(finding);
  }
  void repeated(const std::string& key, uint64_t count) override { outlet_.repeated(key, count); }

 private:
  Outlet& outlet_;
  check::SharedCallStack caller_;
  emulator::debug::LaunchDebugger* debugger_;
};

class Examination final : public Examiner {
 public:
  explicit Examination(Platform& platform)
      : platform_(platform),
        settings_(platform.settings.check),
        outlet_(settings_),
        tracker_(platform, map_, stacks_, outlet_),
        debugger_(settings_.isDebugging
                      ? emulator::debug::Debugger::make(settings_.debugScript, map_)
                      : nullptr) {
    platform.memory.listeners.push_back(&tracker_);
  }

  void run(const KernelLaunch& launch, const emulator::Launch& grid) override {
    outlet_.send(LaunchEvent::Started);
    const auto debugger = debugger_ ? debugger_->attach(*launch.loaded->program) : nullptr;
    LaunchSink sink(outlet_, stacks_.resolve(*launch.caller), debugger.get());
    const auto checker =
        check::Checker::make(*launch.loaded->program, map_, sink, settings_.reportsSameValueRaces);
    std::vector<emulator::Observer*> observers{checker.get()};
    // The debugger comes first, so that it knows where a thread stands when a finding stops it.
    if (debugger) observers.insert(observers.begin(), debugger.get());
    emulator::Launch observed = grid;
    observed.observers = observers;

    const auto purpose = debugger ? lowering::Purpose::Debugging : lowering::Purpose::Checking;
    RunReport ignored;
    try {
      launch.loaded->variant(platform_, {Backend::Emulator, purpose})
          .kernel->run(observed, ignored);
    } catch (const std::exception&) {
      hasFaulted_ = true;
      checker->finish();
      throw;
    }
    checker->finish();
    outlet_.send(LaunchEvent::Finished);
  }

  void skip(const KernelLaunch& /*launch*/) override {
    tracker_.assumeAllWritten();
    outlet_.send(LaunchEvent::Skipped);
  }

  void refuse(const Function& function) override {
    if (platform_.settings.launches.kernel.matchesSymbol(function.name()))
      outlet_.send(LaunchEvent::Refused);
  }

  void onHostPointer(const void* start, uint64_t size, bool isWritten) override {
    tracker_.onHostPointer(start, size, isWritten);
  }
  void onOrderedRelease(const void* start) override { tracker_.onOrderedRelease(start); }

  // A checked kernel is slow, and one that is being debugged waits for a person.
  std::chrono::seconds patienceAtExit() const override {
    return debugger_ ? std::chrono::seconds(std::chrono::years(1)) : std::chrono::minutes(1);
  }

  void finish() override {
    if (debugger_) return debugger_->finish();
    if (!hasFaulted_) tracker_.findLeaks();  // After a fault, a program cannot free anything
  }

 private:
  Platform& platform_;
  const CheckSettings& settings_;
  Outlet outlet_;
  check::MemoryMap map_;
  HostStacks stacks_;
  MemoryTracker tracker_;
  std::unique_ptr<emulator::debug::Debugger> debugger_;
  std::atomic<bool> hasFaulted_ = false;
};

}  // namespace

std::unique_ptr<Examiner> startExamining(Platform& platform) {
  return std::make_unique<Examination>(platform);
}

}  // namespace ocelot::runtime
