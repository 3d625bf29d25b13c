#pragma once

// Reductions of integers over some lanes of a slice, for `redux` and for atomics on one address.

#include "translator/emit/emitter.h"

namespace ocelot::translator {

/// What an `atom` or a `redux` does to integers, if LLVM has an operation for it.
std::optional<llvm::AtomicRMWInst::BinOp> integerUpdateOf(const Operation& operation);

/// Combines the elements of `values` whose bits are set in `lanes`. `update` is a sum, a bitwise
/// operation, a minimum or a maximum.
llvm::Value* reduceLanes(Emitter& e, llvm::AtomicRMWInst::BinOp update, llvm::Value* values,
                         llvm::Value* lanes);

}  // namespace ocelot::translator
