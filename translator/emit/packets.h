#pragma once

// The two orders of a vector access's data. Registers hold a vector for each element, and memory
// holds one lane's packet after another. For `ld.v2` in four lanes:
//
//     fields       x0 x1 x2 x3,  y0 y1 y2 y3
//     packets      x0 y0 x1 y1 x2 y2 x3 y3
//
// A conversion is first emitted as a call to a placeholder, so that packet_vectorizer.h can find
// those that cancel. `lowerPacketConversions` then turns the rest into shuffles.

#include <llvm/IR/IRBuilder.h>

namespace ocelot::translator {

unsigned lengthOf(const llvm::Value* vector);
llvm::Value* subvectorOf(llvm::IRBuilder<>& builder, llvm::Value* vector, unsigned first,
                         unsigned length);

/// The packets that have these fields.
llvm::Value* joinFields(llvm::IRBuilder<>& builder, llvm::ArrayRef<llvm::Value*> fields);
/// One field of some packets, which are divided into as many as their size holds of this type.
llvm::Value* fieldOf(llvm::IRBuilder<>& builder, llvm::Value* packets, unsigned index,
                     llvm::Type* type);
/// The packets, cast to a vector with the elements of `field`.
llvm::Value* asElementsOf(llvm::IRBuilder<>& builder, llvm::Value* packets, llvm::Type* field);

/// The call, if the value is a result of `joinFields`. Its arguments are the fields.
llvm::CallInst* asJoin(llvm::Value* value);

struct PacketField {
  llvm::Value* packets;
  unsigned index;
  unsigned count;  ///< Of the fields in a packet
};
/// Empty unless the value is a result of `fieldOf`.
std::optional<PacketField> asField(llvm::Value* value);

/// Replaces every placeholder in the module. `permutesPairs` says that one instruction can pick any
/// elements of two registers.
void lowerPacketConversions(llvm::Module& module, bool permutesPairs);

}  // namespace ocelot::translator
