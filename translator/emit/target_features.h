#pragma once

#include <string>

namespace ocelot::translator {

/// The features of the target CPU that affect which LLVM IR is emitted. An operation that needs a
/// missing one becomes a call to the emulator.
struct TargetFeatures {
  bool hasFusedMultiplyAdd = false;
  bool hasRounding = false;        ///< Rounding a float to an integral value, in any direction
  bool hasHalfConversion = false;  ///< Between f16 and f32
  bool hasAvx2 = false;
  bool hasAvx512 = false;
  bool hasFastGather = false;
  unsigned vnniBits = 0;  ///< The widest vector that has `vpdpbusd`, if any does
  bool isAarch64 = false;
  /// LLVM's `target-features` for helper functions that preserve the caller's vector registers.
  std::string helperAttributes;
};

}  // namespace ocelot::translator
