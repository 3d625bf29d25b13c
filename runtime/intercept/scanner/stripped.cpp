// Each public function of the runtime refers to its own name, which it passes to profilers. So does
// one of the helpers, and the other helpers are known by their distance from that one.

#include "runtime/intercept/scanner/stripped.h"

#include <array>
#include <cstring>

#include "runtime/intercept/scanner/disassembly.h"
#include "runtime/intercept/scanner/function_table.h"
#include "runtime/intercept/scanner/version.h"

namespace ocelot::intercept {
namespace {

constexpr std::string_view kNamedHelper = "__cudaInitModule";

constexpr auto kHelpers = std::to_array<std::string_view>({
    kFirstHelper,
    "__cudaRegisterFatBinary",
    "__cudaRegisterFatBinaryEnd",
    "__cudaUnregisterFatBinary",
    "__cudaRegisterVar",
    "__cudaRegisterManagedVar",
    "__cudaRegisterHostVar",
    "__cudaRegisterFunction",
    kNamedHelper,
    "__cudaPushCallConfiguration",
    "__cudaPopCallConfiguration",
    "__cudaGetKernel",
    "__cudaLaunchKernel",
    "__cudaLaunchKernel_ptsz",
    "__cudaRegisterUnifiedTable",
    "__cudaGetProcAddress",  // Since CUDA 13
});

constexpr ptrdiff_t positionOf(std::string_view helper) {
  return std::ranges::find(kHelpers, helper) - kHelpers.begin();
}

class Search {
 public:
  explicit Search(const LoadedObject& object) : object_(object), functions_(object) {}

  EntryPoints run() {
    const auto use = findUseOfString(object_, functions_.allCode(), kNamedHelper);
    const auto named = use ? functions_.indexOf(*use) : std::nullopt;
    if (!named) return {};
    firstHelper_ = *named - positionOf(kNamedHelper);

    const auto launch = forwardedToBy("__cudaLaunchKernel");
    if (!launch || !forwardedToBy("__cudaLaunchKernel_ptsz") || !hasRegistrationInPlace())
      return {};
    const EntryPoints publicRun = publicRunAround(*launch);
    const auto version = readVersion(object_, publicRun);
    if (!version) return {};

    EntryPoints entries;
    for (const std::string_view name : kHelpers) entries.push_back({name, helper(name)});
    if (version->major < 13) entries.pop_back();
    entries.insert(entries.end(), publicRun.begin(), publicRun.end());
    return entries;
  }

 private:
  Code helper(std::string_view name) const { return functions_[firstHelper_ + positionOf(name)]; }

  /// CUDA 13 takes the address of a name, and CUDA 12 mostly loads a pointer to it.
  std::string_view apiNameAt(uintptr_t address) const {
    if (const auto name = identifierAt(object_, address); looksLikeEntryPoint(name)) return name;
    const std::string_view slot = object_.memoryAt(address);
    if (slot.size() < sizeof address) return {};
    std::memcpy(&address, slot.data(), sizeof address);
    const auto name = identifierAt(object_, address);
    return looksLikeEntryPoint(name) ? name : std::string_view();
  }

  /// The API name that the function refers to, if there is exactly one.
  std::string_view nameOf(ptrdiff_t function) const {
    std::string_view only;
    for (const uintptr_t address : referencesOf(object_, functions_[function]).data) {
      const std::string_view name = apiNameAt(address);
      if (name.empty()) continue;
      if (!only.empty() && only != name) return {};
      only = name;
    }
    return only;
  }

  /// The public function of the same name, if the helper does jump to it. This confirms the
  /// positions after the named helper.
  std::optional<ptrdiff_t> forwardedToBy(std::string_view name) const {
    const auto jumps = referencesOf(object_, helper(name)).jumps;
    const auto target = jumps.size() == 1 ? functions_.indexOf(jumps[0]) : std::nullopt;
    return target && nameOf(*target) == name.substr(2) ? target : std::nullopt;
  }

  /// This confirms the positions before the named helper. Like it, all but the first start by
  /// fetching the runtime's state.
  bool hasRegistrationInPlace() const {
    const auto firstCallOf = [&](std::string_view name) {
      const auto calls = referencesOf(object_, helper(name)).calls;
      return calls.empty() ? 0 : calls.front();
    };
    const uintptr_t fetchState = firstCallOf(kNamedHelper);
    return std::ranges::all_of(std::span(kHelpers).first(positionOf(kNamedHelper)),
                               [&](std::string_view name) {
                                 return (firstCallOf(name) == fetchState) != (name == kFirstHelper);
                               });
  }

  /// Nothing, if a function without a name cuts the run short.
  EntryPoints publicRunAround(ptrdiff_t member) const {
    EntryPoints run;
    const auto add = [&](ptrdiff_t function) {
      const std::string_view name = nameOf(function);
      if (!name.empty()) run.push_back({name, functions_[function]});
      return !name.empty();
    };
    for (ptrdiff_t function = member; add(function);) --function;
    std::ranges::reverse(run);
    for (ptrdiff_t function = member + 1; add(function);) ++function;
    const bool isWhole = findEntryPoint(run, kFirstPublicFunction) != nullptr &&
                         findEntryPoint(run, kLastPublicFunction) != nullptr;
    return isWhole ? run : EntryPoints();
  }

  const LoadedObject& object_;
  FunctionTable functions_;
  ptrdiff_t firstHelper_ = 0;
};

}  // namespace

EntryPoints findRuntimeByCode(const LoadedObject& object) { return Search(object).run(); }

}  // namespace ocelot::intercept
