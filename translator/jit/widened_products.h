#pragma once

// Works around a failure to compile for AVX-512, present in LLVM 22.
//
// LLVM selects `vpmuludq` for a product of 32-bit values that were extended to 64 bits. If only its
// first three or four lanes are used, LLVM narrows the extensions, and cannot select the result
// when the value was cast from floats. A fence, which emits no code, hides which lanes are used:
//
//     %w = zext (bitcast %floats)            %w = zext (bitcast %floats)
//     %p = mul %w, %v                =>      %p = mul %w, %v
//     %r = select <1, 1, 1, 0>, %p, 0        %f = arithmetic.fence %p
//                                            %r = select <1, 1, 1, 0>, %f, 0
//
// It must run after anything else that adds fences, since a fence is a cast from floats.

#include <llvm/IR/Module.h>

namespace ocelot::translator {

void fenceWidenedProducts(llvm::Module& module);

}  // namespace ocelot::translator
