#pragma once

// Drops the choice of the canonical NaN before a conversion to f16, where no one can tell.
//
// Each f16 operation is done in f32, and narrowed as emit/float.cpp does it. If the result goes
// only into further arithmetic, any NaN will do, since the payload of an f32 NaN is left to the
// CPU:
//
//     %c = select (fcmp uno %x, %x), canonical, %x
//     %h = fptrunc %c                                =>      %h = fptrunc %x
//     %y = fadd (fpext %h), %z                               %y = fadd (fpext %h), %z
//
// It must run after the optimiser, which sees through the packing of two halves into a word.

#include <llvm/IR/Module.h>

namespace ocelot::translator {

void dropHiddenNanChoices(llvm::Module& module);

}  // namespace ocelot::translator
