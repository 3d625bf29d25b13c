#include "ocelot/ptx/target.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <vector>

namespace ocelot::ptx {
namespace {

std::string versionText(unsigned version) {
  return fmt::format("{}.{}", version / 10, version % 10);
}

bool hasArchitecture(const Target& module, const Target& lowest) {
  switch (lowest.variant) {
  case 'a': return module.variant == 'a' && module.architecture == lowest.architecture;
  case 'f':
    return module.variant != 0 && module.architecture / 10 == lowest.architecture / 10 &&
           module.architecture >= lowest.architecture;
  default: return module.architecture >= lowest.architecture;
  }
}

}  // namespace

bool Target::meets(const Target& lowest) const {
  return hasArchitecture(*this, lowest) && version >= lowest.version;
}

std::string Target::name() const {
  return fmt::format("sm_{}{}", architecture, std::string(variant != 0 ? 1 : 0, variant));
}

std::string Target::text() const {
  if (version == 0) return name();
  return fmt::format("{}PTX {}", architecture != 0 ? name() + " and " : "", versionText(version));
}

std::optional<Target> targetNamed(std::string_view name) {
  if (!name.starts_with("sm_") && !name.starts_with("compute_")) return std::nullopt;
  name.remove_prefix(name.find('_') + 1);
  Target target;
  std::from_chars(name.begin(), name.end(), target.architecture);
  if (name.ends_with('a') || name.ends_with('f')) target.variant = name.back();
  return target;
}

unsigned firstVersionWith(const Target& target) {
  constexpr auto kIntroduced = std::to_array<Target>(
      {{30, 30},  {32, 40},  {35, 31},  {37, 41},  {50, 40}, {52, 41},  {53, 42},
       {60, 50},  {61, 50},  {62, 50},  {70, 51},  {72, 61}, {75, 63},  {80, 70},
       {86, 71},  {87, 74},  {88, 73},  {89, 78},  {90, 78}, {100, 86}, {101, 86},
       {103, 88}, {107, 94}, {110, 90}, {120, 87}, {121, 88}});
  constexpr unsigned kFirstWithArchitectureVariants = 80;
  constexpr unsigned kFirstWithFamilyVariants = 88;
  const auto* known = std::ranges::find(kIntroduced, target.architecture, &Target::architecture);
  if (known == kIntroduced.end()) return 0;
  if (target.variant == 0) return known->version;
  return std::max(known->version, target.variant == 'a' ? kFirstWithArchitectureVariants
                                                        : kFirstWithFamilyVariants);
}

std::string explainShortfall(const Target& module, std::span<const Target> alternatives) {
  std::vector<std::string> needs;
  for (Target lowest : alternatives) {
    if (hasArchitecture(module, lowest))
      return fmt::format("needs PTX {}; this module has `.version {}`", versionText(lowest.version),
                         versionText(module.version));
    if (module.version >= lowest.version) lowest.version = 0;
    needs.push_back(lowest.text());
  }
  return fmt::format("needs {}; this module targets {}", fmt::join(needs, " or "), module.name());
}

}  // namespace ocelot::ptx
