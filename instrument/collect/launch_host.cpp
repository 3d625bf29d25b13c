#include "instrument/collect/launch_host.h"

#include "instrument/estimate/gpu_rates.h"

namespace ocelot::instrument {
namespace {

uint64_t blockNumberOf(const emulator::Issue& issue) {
  const Dim3 grid = issue.launch->grid;
  const auto [x, y, z] = issue.blockIndex();
  return x + uint64_t{grid.x} * (y + uint64_t{grid.y} * z);
}

uint64_t countSectors(const emulator::DescriptorUse& use) {
  uint64_t count = 0;
  uint64_t end = 0;  // Of the sectors that have been counted
  for (const auto& [start, bytes] : use.ranges) {
    const uint64_t first = std::max(start / kSectorBytes, end);
    end = (start + bytes - 1) / kSectorBytes + 1;
    count += end - first;
  }
  return count;
}

uint64_t countBytes(const emulator::DescriptorUse& use) {
  uint64_t count = 0;
  for (const emulator::DescriptorUse::Range& range : use.ranges) count += range.bytes;
  return count;
}

}  // namespace

void LaunchHost::deliverRecords(const emulator::Issue& issue, RecordRequest request,
                                const uint64_t* records) {
  const Site& site = kernel->siteIndex.sites.at(request.site);
  const std::string instruction = site.instruction->name();
  const char* file = site.line != 0 ? kernel->siteIndex.files[site.file].c_str() : "";
  for (const unsigned lane : issue.activeLanes()) {
    const tool::RecordOrigin origin{
        &event,       blockNumberOf(issue), issue.warp * kWarpSize + lane,
        request.site, instruction.c_str(),  file,
        site.line};
    hostParts.at(request.tool)
        ->call(request.handler, reinterpret_cast<const void*>(records[lane]), &origin);
  }
}

void LaunchHost::serve(const emulator::Issue& issue, uint64_t request, const uint64_t* values,
                       emulator::Lanes<uint64_t>& answers) {
  using enum tool::HostRequest;
  const auto which = tool::HostRequest(uint8_t(request));
  emulator::DescriptorUse& use = emulator::DescriptorUse::ofThisWorker();
  switch (which) {
  case AllocationStart:
  case AllocationSize:
    for (const unsigned lane : issue.activeLanes()) {
      const auto [start, size] = findAllocation(values[lane]);
      answers[lane] = which == AllocationStart ? start : size;
    }
    return;
  case Record: return deliverRecords(issue, RecordRequest::decode(request), values);
  case WatchDescriptor: use.start(); return answers.fill(1);
  case DescribedBytes: return answers.fill(countBytes(use.finish()));
  case DescribedSectors: return answers.fill(countSectors(use.finish()));
  case DescribedOperations: return answers.fill(use.finish().tensorCoreOperations);
  case TraceBudget:
  case Trace:
  case TraceDescribed:
    if (trace == nullptr) return;
    const auto site = uint32_t(request >> 32);
    const auto kind = Class(uint8_t(request >> 8));
    if (which == Trace)
      trace->add(blockNumberOf(issue), issue.warp, {site, kind, issue.active, values});
    if (which == TraceDescribed)
      trace->add(blockNumberOf(issue), issue.warp, site, kind, use.finish().ranges);
    return answers.fill(uint64_t(trace->wants(blockNumberOf(issue), issue.warp)));
  }
}

}  // namespace ocelot::instrument
