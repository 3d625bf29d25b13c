#pragma once

#include <set>

#include "instrument/load/host_part.h"
#include "ocelot/records/record_file.h"
#include "runtime/core/commands/launch.h"

namespace ocelot::runtime {

/// Runs grids with their instrumentation tools, and writes a record of each launch and library call
/// to the profile. Without a profile it serves only the tools that the program attaches, and passes
/// grids on while there are none.
class Profiler final : public RuntimeObserver {
 public:
  /// Throws InputError.
  Profiler(const Settings& settings, const Backends& backends, const Memory& memory);

  /// Null unless the program is being profiled.
  records::RecordFile* file() const { return file_.get(); }

  void runGrid(const PendingGrid& pending, const std::function<void()>& proceed) override;
  void onAllocation(const Allocation& allocation) override {
    notifyOfAllocation("allocation", allocation);
  }
  void onRelease(const Allocation& allocation) override {
    notifyOfAllocation("release", allocation);
  }
  void onLibraryCall(const LibraryOutcome& outcome) override;
  void onExit() override;
  bool watchesGrids() const override { return file_ || hasAttachments_; }

  /// `attach`, `detach` and `total` implement ocelot/control.h, and throw InputError.
  int attach(const std::string& tool, NamePattern kernels);
  void detach(int handle);
  uint64_t total(int handle, const std::string& counter);

 private:
  struct Attachment {
    std::shared_ptr<const instrument::Tool> tool;
    NamePattern kernels;
    std::map<std::string, uint64_t> totals{};
  };

  std::shared_ptr<const instrument::Tool> toolNamed(const std::string& name);
  Attachment& attachment(int handle);
  instrument::Tools toolsFor(const std::string& kernel, bool isSelected);
  /// Writes the variant's `kernel` record on its first launch. Returns the members that name it in
  /// a launch's record, as text.
  const std::string& recordKernelOnce(const KernelLaunch& launch, const Function::Variant& variant);
  std::vector<instrument::HostPart*> hostPartsOf(const instrument::Tools& tools);
  void notifyHostParts(std::string_view handler, const void* event);
  void notifyOfAllocation(std::string_view handler, const Allocation& allocation);
  void addToTotals(const std::string& kernel, const Json& metrics);

  const Settings& settings_;
  const Backends& backends_;
  const Memory& memory_;
  std::unique_ptr<records::RecordFile> file_;
  instrument::Tools profileTools_;
  std::atomic<uint64_t> launches_ = 0;
  std::atomic<uint64_t> selectedLaunches_ = 0;
  std::atomic<bool> hasAttachments_ = false;

  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const instrument::Tool>> loadedTools_;
  std::vector<std::pair<const instrument::Tool*, std::unique_ptr<instrument::HostPart>>> hostParts_;
  std::map<int, Attachment> attachments_;
  int lastHandle_ = 0;
  std::map<uint64_t, std::string> kernelMembers_;  ///< By `Function::Variant::id`
};

}  // namespace ocelot::runtime
