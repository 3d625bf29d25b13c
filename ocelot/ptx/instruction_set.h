#pragma once

#include <bitset>
#include <span>
#include <string>
#include <vector>

#include "ocelot/ptx/mnemonic.h"

namespace ocelot::ptx {

/// What one operand of a form must look like. opcodes.inc explains the notation.
struct OperandRule {
  enum class Kind : uint8_t {
    Scalar,
    Vector,
    Fragment,
    Parts,
    Address,
    Coordinates,
    Label,
    Unchecked
  };

  Kind kind = Kind::Scalar;
  bool isResult = false;
  bool isOptional = false;
  bool mayBeWider = false;
  bool mayHavePredicate = false;
  bool isDoubled = false;
  uint8_t typeIndex = 0;
  Type fixedType = Type::None;

  Type typeIn(const Mnemonic& mnemonic) const;
};

/// One way to write an opcode.
struct Form {
  struct ModifierChoice {
    std::bitset<256> allowed;
    bool isOptional = false;
  };

  std::string syntax;  ///< The suffixes, in the style of NVIDIA's manual
  std::vector<ModifierChoice> modifiers;
  std::vector<std::bitset<kTypeFacts.size()>> types;
  std::vector<OperandRule> operands;

  bool allows(const Mnemonic& mnemonic) const;
};

/// Every opcode that the PTX of a program can name.
std::vector<Opcode> writtenOpcodes();

/// What each `$name` in a form's syntax stands for.
std::vector<std::pair<std::string_view, std::string>> suffixSets();

/// The forms that Ocelot runs.
std::span<const Form> formsOf(Opcode opcode);

/// For an opcode that does not run, the feature it belongs to. Otherwise empty.
std::string_view missingFeature(Opcode opcode);

}  // namespace ocelot::ptx
