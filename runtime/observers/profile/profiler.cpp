#include "runtime/observers/profile/profiler.h"

#include <fmt/compile.h>

#include <nlohmann/json.hpp>

#include "instrument/collect/measurement.h"
#include "instrument/inject/sampling.h"
#include "instrument/load/tool_loader.h"
#include "ocelot/records/finding.h"
#include "ocelot/support/demangle.h"
#include "ocelot/support/error.h"
#include "runtime/core/base/call_stack.h"
#include "runtime/core/commands/library_work.h"
#include "runtime/observers/profile/instrumented_launch.h"
#include "runtime/observers/profile/profile_file.h"

namespace ocelot::runtime {
namespace {

/// The members of an object, each after a comma.
std::string membersOf(const Json& object) {
  std::string text = toText(object);
  text.pop_back();
  text[0] = ',';
  return object.empty() ? "" : text;
}

/// `kernel` and `details` are members, each after a comma.
std::string launchLine(const KernelLaunch& launch, uint64_t number, std::string_view kernel,
                       const RunReport& outcome, std::string_view details) {
  const Dim3 grid = launch.shape.gridOfBlocks;
  const Dim3 block = launch.shape.block;
  return fmt::format(
      FMT_COMPILE(R"({{"type":"launch","launch":{}{},"grid":[{},{},{}],"block":[{},{},{}],)"
                  R"("shared_bytes":{},"device":{},"stream":{},"start_ns":{},"engine":"{}"{}}})"
                  "\n"),
      number, kernel, grid.x, grid.y, grid.z, block.x, block.y, block.z, launch.shape.dynamicShared,
      launch.context->device, RunningStream::id(), profileTime(outcome.start), outcome.engine,
      details);
}

/// The innermost line of the user's own, or else the innermost.
void addPythonLine(const std::vector<PythonFrame>& frames, Json& record) {
  const auto own = std::ranges::find_if(
      frames, [](const PythonFrame& frame) { return !records::isInstalledForPython(frame.file); });
  const PythonFrame& frame = own != frames.end() ? *own : frames.front();
  record["python"] = {{"file", frame.file}, {"line", frame.line}, {"function", frame.function}};
}

}  // namespace

Profiler::Profiler(const Settings& settings, const Backends& backends, const Memory& memory)
    : settings_(settings), backends_(backends), memory_(memory) {
  if (settings.profile.output.empty()) return;
  file_ = startProfile(settings, backends.limits());
  for (const std::string& name : settings.profile.tools)
    if (name != "none") profileTools_.push_back(toolNamed(name));
  requireDistinctResults(profileTools_);
}

std::shared_ptr<const instrument::Tool> Profiler::toolNamed(const std::string& name) {
  std::shared_ptr<const instrument::Tool>& tool =
      loadedTools_[instrument::isToolFile(name) ? std::filesystem::weakly_canonical(name).string()
                                                : name];
  if (tool) return tool;
  tool = instrument::loadTool(name, settings_);
  if (!tool->handlers.empty())
    hostParts_.emplace_back(tool.get(), std::make_unique<instrument::HostPart>(*tool));
  if (file_) file_->write(describe(*tool));
  return tool;
}

int Profiler::attach(const std::string& tool, NamePattern kernels) {
  const std::scoped_lock lock(mutex_);
  std::set all(profileTools_.begin(), profileTools_.end());
  for (const auto& [handle, other] : attachments_) all.insert(other.tool);
  Attachment added{toolNamed(tool), std::move(kernels)};
  all.insert(added.tool);
  instrument::requireDistinctResults({all.begin(), all.end()});
  for (const auto& result : added.tool->results)
    if (result.isSum()) added.totals[result.name] = 0;
  attachments_.emplace(++lastHandle_, std::move(added));
  hasAttachments_ = true;
  return lastHandle_;
}

Profiler::Attachment& Profiler::attachment(int handle) {
  const auto found = attachments_.find(handle);
  if (found == attachments_.end())
    throw InputError(fmt::format("{} is the handle of no attached tool", handle));
  return found->second;
}

void Profiler::detach(int handle) {
  const std::scoped_lock lock(mutex_);
  attachment(handle);
  attachments_.erase(handle);
  hasAttachments_ = !attachments_.empty();
}

uint64_t Profiler::total(int handle, const std::string& counter) {
  const std::scoped_lock lock(mutex_);
  const Attachment& attached = attachment(handle);
  if (!attached.totals.contains(counter))
    throw InputError(
        fmt::format("the tool `{}` has no counter `{}`", attached.tool->name, counter));
  return attached.totals.at(counter);
}

instrument::Tools Profiler::toolsFor(const std::string& kernel, bool isSelected) {
  instrument::Tools tools = isSelected ? profileTools_ : instrument::Tools();
  const std::scoped_lock lock(mutex_);
  for (const auto& [handle, attached] : attachments_)
    if (std::ranges::find(tools, attached.tool) == tools.end() &&
        attached.kernels.matchesSymbol(kernel))
      tools.push_back(attached.tool);
  return tools;
}

std::vector<instrument::HostPart*> Profiler::hostPartsOf(const instrument::Tools& tools) {
  const std::scoped_lock lock(mutex_);
  std::vector<instrument::HostPart*> parts(tools.size());
  for (const auto& [tool, part] : hostParts_)
    for (size_t index = 0; index < tools.size(); ++index)
      if (tools[index].get() == tool) parts[index] = part.get();
  return parts;
}

void Profiler::notifyHostParts(std::string_view handler, const void* event) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [tool, part] : hostParts_) part->notify(handler, event);
}

void Profiler::notifyOfAllocation(std::string_view handler, const Allocation& allocation) {
  if (allocation.kind == Allocation::Kind::Internal ||
      allocation.kind == Allocation::Kind::InternalManaged)
    return;
  const tool::AllocationEvent event{reinterpret_cast<uintptr_t>(allocation.start), allocation.size};
  notifyHostParts(handler, &event);
}

void Profiler::addToTotals(const std::string& kernel, const Json& metrics) {
  const std::scoped_lock lock(mutex_);
  for (auto& [handle, attached] : attachments_)
    if (attached.kernels.matchesSymbol(kernel))
      for (auto& [name, total] : attached.totals) total += metrics.value(name, uint64_t{0});
}

const std::string& Profiler::recordKernelOnce(const KernelLaunch& launch,
                                              const Function::Variant& variant) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = kernelMembers_.find(variant.id); known != kernelMembers_.end())
    return known->second;
  const uint64_t id = kernelMembers_.size();
  const std::string& symbol = launch.function->name();
  Json record{{"type", "kernel"},
              {"id", id},
              {"kernel", shortName(symbol)},
              {"signature", demangle(symbol)},
              {"symbol", symbol}};
  if (const auto& instrumented = variant.instrumented) {
    record.update(describe(instrumented->siteIndex, *launch.loaded->program));
    record["selected_sites"] =
        std::ranges::count_if(instrumented->siteIndex.sites, &instrument::Site::isSelected);
  }
  if (file_) file_->write(record);
  return kernelMembers_[variant.id] =
             membersOf({{"kernel", record["kernel"]}, {"symbol", symbol}, {"kernel_id", id}});
}

void Profiler::runGrid(const PendingGrid& pending, const std::function<void()>& proceed) {
  if (!watchesGrids()) return proceed();
  const KernelLaunch& launch = pending.launch;
  const Backend backend = pending.backend;
  emulator::Launch grid = pending.grid;  // A measurement adds its buffers
  const instrument::Tools tools = toolsFor(launch.function->name(), pending.isSelected);
  const Function::Variant& variant =
      launch.loaded->variant({backend, lowering::Purpose::Running, tools});
  const uint64_t number = launches_++;
  selectedLaunches_ += uint64_t(pending.isSelected);
  const std::string& kernel = recordKernelOnce(launch, variant);

  std::optional<InstrumentedLaunch> measured;
  if (variant.instrumented)
    measured.emplace(pending, number, *variant.instrumented, hostPartsOf(tools),
                     backends_.device(backend), memory_, grid);
  RunReport outcome{Clock::now()};
  std::exception_ptr failure;
  try {
    variant.kernel->run(grid, outcome);
  } catch (const std::runtime_error&) {
    failure = std::current_exception();
    outcome.time = Clock::now() - outcome.start;
  }

  const bool hasPythonLine = launch.caller && !launch.caller->python.empty();
  if (tools.empty() && !failure && !hasPythonLine && !variant.kernel->polls()) {
    const std::string details =
        fmt::format(FMT_COMPILE(R"(,"tools":[],"metrics":{{"time_ns":{}}})"), outcome.time.count());
    if (file_) file_->writeLine(launchLine(launch, number, kernel, outcome, details));
    return;
  }
  Json record = Json::object();
  if (hasPythonLine) addPythonLine(launch.caller->python, record);
  Json& names = record["tools"] = Json::array();
  for (const auto& tool : tools) names.push_back(tool->name);
  if (failure) record["failed"] = true;
  if (variant.kernel->polls()) record["schedule_dependent"] = true;
  if (const uint32_t stride = settings_.profile.sites.blockStride; measured && stride != 1)
    record["sampled_blocks"] = instrument::sampledBlockCount(grid.grid.volume(), stride);
  record["metrics"] = {{"time_ns", outcome.time.count()}};
  // After a fault on a GPU, the tools' results can no longer be read.
  if (failure && backend == Backend::Gpu) measured.reset();
  if (measured) measured->finish(record, failure != nullptr);
  if (hasAttachments_) addToTotals(launch.function->name(), record["metrics"]);
  if (file_ && measured)
    measured->measurement().writeStreamRecords([&](Json& records) {
      records["launch"] = number;
      file_->write(records);
    });
  if (file_) file_->writeLine(launchLine(launch, number, kernel, outcome, membersOf(record)));
  if (failure) std::rethrow_exception(failure);
}

void Profiler::onLibraryCall(const LibraryOutcome& outcome) {
  if (!file_) return;
  const int64_t time = std::chrono::nanoseconds(Clock::now() - outcome.start).count();
  const LibraryCall& call = *outcome.work.call;
  Json record{{"type", "library_call"},
              {"name", call.name},
              {"shape", call.shape},
              {"flops", uint64_t(std::clamp(call.flops, 0.0, 0x1p63))},
              {"device", outcome.work.device},
              {"stream", RunningStream::id()},
              {"start_ns", profileTime(outcome.start)},
              {"time_ns", time}};
  if (outcome.hasFailed) record["failed"] = true;
  file_->write(record);
}

void Profiler::onExit() {
  notifyHostParts("exit", nullptr);
  if (file_)
    file_->write({{"type", "end"},
                  {"time_ns", profileTime()},
                  {"launches", launches_.load()},
                  {"selected_launches", selectedLaunches_.load()}});
}

}  // namespace ocelot::runtime
