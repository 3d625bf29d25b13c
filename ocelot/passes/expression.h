#pragma once

// Formulas over the kernel IR, for passes that replace one operation with several simpler ones.
//
//     (a + 1) >> 16          becomes          %r1 = add.u32 %r0, 1
//                                             %r2 = shr.u32 %r1, 16
//
// A formula is a graph that is built first and emitted afterwards, from left to right. So the order
// of the operations does not depend on the C++ compiler, a part that is used twice is computed
// once, and a part that is not used is not computed. Integer operations on constants are folded.

#include <memory>
#include <optional>
#include <span>

#include "ocelot/kernel/kernel.h"

namespace ocelot::passes {

class Expression {
 public:
  explicit Expression(kernel::Value value);
  /// A constant that takes its width from the operation in which it is used.
  Expression(uint64_t constant);  // NOLINT(google-explicit-constructor)
  /// Any pure operation. Its result has the width of its first type, unless `bits` gives another.
  Expression(const ptx::Mnemonic& mnemonic, std::vector<Expression> sources, unsigned bits = 0);

  /// 0 for a constant with no width yet.
  unsigned bits() const;
  std::optional<uint64_t> constant() const;

  /// Appends the operations that compute the parts of the formula that have not been emitted yet.
  kernel::Value emit(kernel::Kernel& kernel, uint32_t origin,
                     std::vector<kernel::Operation>& operations) const;
  /// Appends the operations that compute the formula into the result of `replaced`.
  void emitInPlaceOf(const kernel::Operation& replaced, kernel::Kernel& kernel,
                     std::vector<kernel::Operation>& operations) const;

 private:
  struct Node;

  std::shared_ptr<Node> node_;
};

// Integer arithmetic wraps. A shift has a 32-bit distance, which may exceed the width as in PTX.
Expression operator+(const Expression& a, const Expression& b);
Expression operator-(const Expression& a, const Expression& b);
Expression operator*(const Expression& a, const Expression& b);
Expression operator&(const Expression& a, const Expression& b);
Expression operator|(const Expression& a, const Expression& b);
Expression operator^(const Expression& a, const Expression& b);
Expression operator~(const Expression& a);
Expression operator<<(const Expression& a, const Expression& distance);
Expression operator>>(const Expression& a, const Expression& distance);
Expression shiftRight(const Expression& a, const Expression& distance, bool isSigned);
Expression minimum(const Expression& a, const Expression& b, bool isSigned = false);
Expression maximum(const Expression& a, const Expression& b, bool isSigned = false);

Expression constantOf(unsigned bits, uint64_t value);
Expression compare(ptx::Modifier comparison, const Expression& a, const Expression& b,
                   bool isSigned = false);
inline Expression isNegative(const Expression& a) { return compare(ptx::Modifier::Lt, a, 0, true); }
/// At least one of the choices must have a width.
Expression select(const Expression& condition, const Expression& ifTrue, const Expression& ifFalse);
/// Truncates or extends an integer.
Expression resize(const Expression& a, unsigned bits, bool isSigned = false);
/// The `length` bits of a 32-bit value from `position` on, extended to 32 bits.
Expression bitField(const Expression& word, unsigned position, unsigned length, bool isSigned);
/// Clamps a signed value to the range of a narrower integer.
Expression saturate(const Expression& a, unsigned bits, bool isSigned);

/// Gives the formula for a pure operation, in terms of its sources, or nothing to leave it alone.
using Expansion = std::optional<Expression> (*)(const ptx::Mnemonic& mnemonic,
                                                std::span<const Expression> sources);

void expandOperations(kernel::Kernel& kernel, Expansion expansion);

}  // namespace ocelot::passes
