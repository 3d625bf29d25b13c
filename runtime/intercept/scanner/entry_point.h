#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "runtime/intercept/loaded_object.h"

namespace ocelot::intercept {

/// The addresses of one function's instructions.
struct Code {
  uintptr_t start = 0;
  uintptr_t end = 0;
};

inline std::string_view bytesOf(const LoadedObject& object, Code code) {
  return object.memoryAt(code.start).substr(0, code.end - code.start);
}

struct EntryPoint {
  std::string_view name;  ///< Followed by a NUL
  Code code;
};

/// In the order of their addresses.
using EntryPoints = std::vector<EntryPoint>;

// NVIDIA's runtime is one piece of code, in the same order from 12.0 to 13.2 at least: a run of
// helpers for nvcc's generated code, internal functions, the run of public functions, and more
// internal ones.
constexpr std::string_view kFirstHelper = "cudaGetExportTable";
constexpr std::string_view kFirstPublicFunction = "cudaDeviceReset";
constexpr std::string_view kLastPublicFunction = "cudaGraphicsVDPAURegisterOutputSurface";

/// Whether the name has the form of the runtime's, which a program's own function may have too.
inline bool looksLikeEntryPoint(std::string_view name) {
  if (name.starts_with("__")) name.remove_prefix(2);
  constexpr std::string_view kPrefix = "cuda";
  return name.starts_with(kPrefix) && name.size() > kPrefix.size() && name[kPrefix.size()] >= 'A' &&
         name[kPrefix.size()] <= 'Z';
}

inline const EntryPoint* findEntryPoint(const EntryPoints& entries, std::string_view name) {
  const auto found = std::ranges::find(entries, name, &EntryPoint::name);
  return found != entries.end() ? &*found : nullptr;
}

}  // namespace ocelot::intercept
