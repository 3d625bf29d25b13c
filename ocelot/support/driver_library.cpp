#include "ocelot/support/driver_library.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "ocelot/support/child_process.h"
#include "ocelot/support/error.h"
#include "ocelot/support/text.h"

namespace ocelot {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kDriverName = "libcuda.so.1";
constexpr std::string_view kAdvice =
    "Leave out the options that ask for a GPU to run on the CPU, or name a driver with "
    "--cuda-driver";

/// The stand-in beside this library, if it is one of Ocelot's.
std::optional<fs::path> standInFor(const fs::path& library) {
  std::error_code ignored;
  const fs::path found = fs::canonical(library, ignored).replace_filename("libocelot-stand-in.so");
  return found.has_parent_path() && fs::exists(found, ignored) ? std::optional(found)
                                                               : std::nullopt;
}

/// `dlopen` would find Ocelot's own first, so this looks where it would have looked.
std::vector<fs::path> candidatesOnSearchPath() {
  void* program = ::dlopen(nullptr, RTLD_LAZY);
  Dl_serinfo sizes{};
  if (::dlinfo(program, RTLD_DI_SERINFOSIZE, &sizes) != 0) return {};
  std::vector<Dl_serinfo> room(sizes.dls_size / sizeof sizes + 1, sizes);
  if (::dlinfo(program, RTLD_DI_SERINFO, room.data()) != 0) return {};
  std::vector<fs::path> candidates;
  for (const Dl_serpath* folder = room[0].dls_serpath; candidates.size() < sizes.dls_cnt; ++folder)
    candidates.push_back(fs::path(folder->dls_name) / kDriverName);
  return candidates;
}

std::vector<fs::path> candidatesInLoaderCache() try {
  std::vector<fs::path> candidates;
  for (const std::string& line : linesOf(runToEnd({"/sbin/ldconfig", "-p"}).out))
    if (trimmed(line).starts_with(std::string(kDriverName) + " "))
      candidates.emplace_back(line.substr(line.find("=> ") + 3));
  return candidates;
} catch (const std::system_error&) {
  return {};
}

/// If the program has Ocelot's driver API, the real driver must not call that in place of its own.
void* load(const fs::path& library) {
  const int binding = ::dlsym(RTLD_DEFAULT, "cuInit") != nullptr ? RTLD_DEEPBIND : 0;
  return ::dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL | binding);
}

void* loadSystemDriver() {
  for (const auto list : {candidatesOnSearchPath, candidatesInLoaderCache})
    for (const fs::path& candidate : list())
      if (void* library = standInFor(candidate) ? nullptr : load(candidate)) return library;
  throw InputError(
      fmt::format("the gpu back end found no NVIDIA driver ({}). {}", kDriverName, kAdvice));
}

void* loadNamedDriver(const std::string& named) {
  if (named == kDriverName) return loadSystemDriver();
  const std::optional<fs::path> standIn = standInFor(named);
  void* library = standIn ? ::dlopen(standIn->c_str(), RTLD_NOW | RTLD_LOCAL) : load(named);
  if (library != nullptr) return library;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps the text for each thread
  throw InputError(fmt::format("cannot load the CUDA driver: {}", ::dlerror()));
}

}  // namespace

bool needsGpu(const Settings& settings) {
  return settings.backend == Backend::Gpu || settings.comparedWith == Backend::Gpu ||
         settings.allowsSwitching ||
         std::ranges::count(settings.switchRules, Backend::Gpu, &SwitchRule::backend) != 0;
}

void* openDriver(const std::string& named) {
  void* library = named.empty() ? loadSystemDriver() : loadNamedDriver(named);
  const auto start = reinterpret_cast<int (*)(unsigned)>(::dlsym(library, "cuInit"));
  const auto count = reinterpret_cast<int (*)(int*)>(::dlsym(library, "cuDeviceGetCount"));
  const auto nameOf =
      reinterpret_cast<int (*)(int, const char**)>(::dlsym(library, "cuGetErrorName"));
  if (start == nullptr || count == nullptr || nameOf == nullptr)
    throw InputError(fmt::format("{} is no CUDA driver", named.empty() ? kDriverName : named));
  int devices = 0;
  const int error = start(0);
  if (error == 0 && count(&devices) == 0 && devices != 0) return library;
  const char* name = nullptr;
  if (error != 0) nameOf(error, &name);
  throw InputError(fmt::format("the CUDA driver has no GPU to offer ({}). {}",
                               name != nullptr ? name : fmt::format("code {}", error), kAdvice));
}

}  // namespace ocelot
