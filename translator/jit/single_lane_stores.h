#pragma once

// Works around a miscompilation for AVX-512, present in LLVM 22.
//
// LLVM folds a truncation into a masked store, and makes a masked store of one constant lane a
// scalar one. If it does both, it stores the element at its width before the truncation, over its
// neighbours. So such stores become scalar here:
//
//     masked.store %v, %p, <0, 1, 0, 0>      =>      %e = extractelement %v, 1
//                                                    store %e, %p + 1
//
// It must run after the optimiser, which makes masks constant.

#include <llvm/IR/Module.h>

namespace ocelot::translator {

void scalarizeSingleLaneStores(llvm::Module& module);

}  // namespace ocelot::translator
