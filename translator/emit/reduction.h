#pragma once

// Reductions over some lanes of a slice, for `redux` and for atomics on one address.

#include "translator/emit/emitter.h"

namespace ocelot::translator {

/// What an `atom`, `red` or `redux` of integers, or a sum of floats, does. BAD_BINOP if LLVM has no
/// operation for it.
llvm::AtomicRMWInst::BinOp updateOf(const Operation& operation);

/// Combines the elements of `values` whose bits are set in `lanes`. `update` is a sum, a bitwise
/// operation, a minimum or a maximum.
llvm::Value* reduceLanes(Emitter& e, llvm::AtomicRMWInst::BinOp update, llvm::Value* values,
                         llvm::Value* lanes);

/// What an atomic makes of `old`. Floats are held as integers, and both may be vectors.
llvm::Value* applyUpdate(Emitter& e, llvm::AtomicRMWInst::BinOp update, llvm::Value* old,
                         llvm::Value* operand);

/// Applies the active lanes' operands to the scalar `old`. Floats are added in the order of the
/// lanes.
llvm::Value* applyLanes(Emitter& e, llvm::AtomicRMWInst::BinOp update, llvm::Value* old,
                        llvm::Value* operands);

}  // namespace ocelot::translator
