#pragma once

#include "ocelot/ptx/program.h"

namespace ocelot::instrument {

/// One kernel as a module that NVIDIA's driver can load. The program's variables, function pointers
/// and texture handles keep the values that they have on the CPU, so a program can move between
/// the two.
struct Standalone {
  /// The 64-bit addresses in the `.global` array `kBases`, which the host sets.
  enum Base : uint8_t { kData, kManaged, kTools, kToolCells, kTextures, kBaseCount };
  static constexpr const char* kBases = "ocelot_bases";
  /// The `.const` array that takes a copy of the start of the data segment.
  static constexpr const char* kConstants = "ocelot_constants";
  /// `kTextures` has the driver's handle for each of ours.
  static constexpr uint64_t kTextureSlots = 1 << 20;

  std::string text;
  uint64_t constantSize = 0;  ///< 0 if the kernel reads none
  bool usesTextures = false;
  bool writesSurfaces = false;
  bool usesHeap = false;
};

/// Throws InputError or UnsupportedError.
Standalone makeStandalone(const ptx::Program& program, ptx::FunctionId entry);

}  // namespace ocelot::instrument
