#include "runtime/core/base/entry_points.h"

#include <dlfcn.h>

#include <mutex>
#include <string>
#include <unordered_map>

namespace ocelot::runtime {
namespace {

/// What a frame pointer points to, on x86-64 and on AArch64.
struct FrameRecord {
  const FrameRecord* caller;
  const void* returnAddress;
};

struct CallSite {
  const void* apiLibrary = nullptr;  ///< Its base address, or null for any other code
  std::string entryPoint;            ///< Empty in a function that is not exported
};

CallSite describeCallSite(const void* address) {
  Dl_info place{};
  if (::dladdr(address, &place) == 0) return {};
  const std::string_view path = place.dli_fname;
  if (!path.substr(path.rfind('/') + 1).starts_with("libcuda")) return {};
  const std::string_view name = place.dli_sname != nullptr ? place.dli_sname : "";
  return {place.dli_fbase,
          std::string(name.starts_with("__cudaLaunchKernel") ? name.substr(2) : name)};
}

const CallSite& callSiteAt(const void* address) {
  struct Cache {
    std::mutex mutex;
    std::unordered_map<const void*, CallSite> sites;
  };
  static Cache& cache = *new Cache;  // Exit handlers still use it
  std::unique_lock lock(cache.mutex);
  if (const auto known = cache.sites.find(address); known != cache.sites.end())
    return known->second;
  // A library's constructor may be calling us with the dynamic loader's lock held.
  lock.unlock();
  CallSite site = describeCallSite(address);
  lock.lock();
  return cache.sites.try_emplace(address, std::move(site)).first->second;
}

}  // namespace

std::string_view entryPointAround(const void* frame) {
  const auto* record = static_cast<const FrameRecord*>(frame);
  const CallSite* site = &callSiteAt(record->returnAddress);
  const void* library = site->apiLibrary;
  std::string_view outermost;
  while (library != nullptr && site->apiLibrary == library) {
    if (!site->entryPoint.empty()) outermost = site->entryPoint;
    record = record->caller;
    site = &callSiteAt(record->returnAddress);
  }
  return outermost;
}

}  // namespace ocelot::runtime
