#pragma once

// FmaToOdd with AVX-512, whose instructions can round in any direction. Of the two neighbours of an
// inexact result, one is odd:
//
//     %down = fma.rm %a, %b, %c
//     %up = fma.rp %a, %b, %c
//     %result = select (%down & 1), %down, %up
//
// Those instructions take exactly 16 lanes. So the operation is first emitted as `llvm.fmuladd`,
// which the translator has no other use for, and which packet_vectorizer.h can widen.

#include <llvm/IR/IRBuilder.h>

namespace ocelot::translator {

inline constexpr unsigned kLanesOfDirectedFma = 16;

/// The operands have a multiple of kLanesOfDirectedFma lanes.
llvm::Value* emitPlaceholderForFmaToOdd(llvm::IRBuilder<>& builder,
                                        llvm::ArrayRef<llvm::Value*> operands);
/// Replaces every placeholder in the function.
void lowerFmasToOdd(llvm::Function& function);

}  // namespace ocelot::translator
