#pragma once

// Arithmetic and comparisons on the integers that share a 32-bit register. Each field is widened to
// 32 bits, where nothing overflows. So each of the four fields of `add.sat.s8x4 d, a, b` is
//
//     min(max(s32(a.field) + s32(b.field), -128), 127)

#include "ocelot/lowering/builder.h"

namespace ocelot::lowering {

/// Lowers `add`, `sub`, `neg`, `min`, `max` or `set` of a type such as `.u8x4` or `.s16x2`.
Value lowerPackedIntegers(Builder& builder, const Mnemonic& mnemonic, const Values& sources);

}  // namespace ocelot::lowering
