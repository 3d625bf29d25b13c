#pragma once

// Emits one operation of the kernel IR for a whole slice.
//
// A pure operation is computed once for each group of its result's shape, so `add` of two uniform
// values is one scalar addition, and `add` of a varying value is one vector addition.
//
// Only common operations have inline forms. For any other, the code stores the sources in the
// scratch register file, has the emulator execute the instruction, and loads the results. So both
// engines accept the same programs. An inline form must give the same bits as the emulator.

#include "translator/emit/emitter.h"

namespace ocelot::translator {

using LaneValues = llvm::SmallVector<LaneValue, 1>;

/// Emits an operation and returns its results. `instruction` is its number in the Executable. If
/// the emulator executes it and reports a fault, control goes to `onFault`. A barrier gets here
/// only if it is no boundary in the plan, and emits nothing.
LaneValues emitOperation(Emitter& emitter, const Operation& operation, uint32_t instruction,
                         const Sources<LaneValue>& sources, llvm::BasicBlock* onFault);

/// Emits a matrix operation, whose routine finds its operands in the warp's own register file.
void emitInPlace(Emitter& emitter, const Operation& operation, uint32_t instruction,
                 llvm::Value* file, llvm::BasicBlock* onFault);

// The inline forms, each in the file of its name. A null or empty result means that the operation
// has none.

/// For `emitInteger`, `emitFloat` and `emitDotProduct`, the sources are all scalars or all vectors.
llvm::Value* emitInteger(Emitter& emitter, const Operation& operation,
                         const Sources<llvm::Value*>& sources);
llvm::Value* emitFloat(Emitter& emitter, const Operation& operation,
                       const Sources<llvm::Value*>& sources);
llvm::Value* emitDotProduct(Emitter& emitter, const Operation& operation,
                            const Sources<llvm::Value*>& sources);
/// For vectors of 64-bit integers. No divisor may be zero.
llvm::Value* emitWideQuotient(Emitter& e, llvm::Value* dividend, llvm::Value* divisor,
                              bool isSigned);
llvm::Value* emitWideProductHigh(Emitter& e, llvm::Value* a, llvm::Value* b, bool isSigned);
/// For `ex2`, `lg2`, `sin`, `cos` and `tanh`. The argument and the result have LLVM's float type.
llvm::Value* emitApproximation(Emitter& emitter, Opcode opcode, llvm::Value* real);
llvm::Value* emitFmaToOdd(Emitter& emitter, llvm::Value* a, llvm::Value* b, llvm::Value* c);
/// For a load, a store, or an atomic for which `unlockedAtomicOf` has a value.
LaneValues emitMemoryAccess(Emitter& emitter, const Operation& operation,
                            const Sources<LaneValue>& sources);
/// The update of an atomic that can be a plain load and store. One worker at a time runs a thread
/// block, so this holds for the common atomics on its shared and local memory.
std::optional<llvm::AtomicRMWInst::BinOp> unlockedAtomicOf(const Operation& operation);
/// For an integer `atom.add` whose lanes all have one address.
std::optional<LaneValues> emitAtomic(Emitter& e, const Operation& operation,
                                     const Sources<LaneValue>& sources);
/// A test that is true only if no lane's address can have a combined update pending.
llvm::Value* emitHasNoPendingUpdates(Emitter& e, const LaneValue& address);
/// `callEmulator` emits the general case, for where a test at run time fails.
std::optional<LaneValues> emitTool(Emitter& emitter, const Operation& operation,
                                   const Sources<LaneValue>& sources,
                                   llvm::function_ref<LaneValues()> callEmulator);
std::optional<LaneValues> emitCollective(Emitter& emitter, const Operation& operation,
                                         const Sources<LaneValue>& sources);

}  // namespace ocelot::translator
