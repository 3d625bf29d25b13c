#pragma once

// PTX as it was written, typed and with every name resolved. Scopes are flattened: names that
// would clash are made unique.

#include <string>
#include <variant>
#include <vector>

#include "ocelot/ptx/mnemonic.h"
#include "ocelot/ptx/special_register.h"

namespace ocelot::ptx {

/// A place in PTX text. It is no part of a program's meaning, so all positions compare equal.
struct Position {
  uint32_t line = 1;
  uint32_t column = 1;

  bool operator==(const Position& /*other*/) const { return true; }
};

/// The sub-word selection of a video instruction's operand, such as `.b3210` or `.h1`.
struct Selector {
  uint8_t partBits = 0;  ///< 8 or 16; 0 if nothing is selected
  uint8_t count = 0;
  uint16_t parts = 0;  ///< One hexadecimal digit for each part, as written

  bool operator==(const Selector&) const = default;
};

struct Operand {
  enum class Kind : uint8_t {
    Register,        ///< `id` in Body::registers
    Special,         ///< Family `id`, index `value`
    Integer,         ///< `value`
    Float32,         ///< The bits are in `value`
    Float64,         ///< The bits are in `value`
    LocalVariable,   ///< `id` in Body::variables, plus `value` bytes
    ModuleVariable,  ///< `id` in Module::variables, plus `value` bytes
    Function,        ///< `id` in Module::functions
    Label,           ///< `id` in Body::labels
    Address,         ///< `[elements + value]`; only texture instructions have several elements
    Vector,          ///< `{elements}`
    List,            ///< `(elements)`
    Pair,            ///< `element|element`
    Sink,            ///< `_`
  };

  Kind kind = Kind::Sink;
  bool isNegated = false;  ///< `!p`, or `-r` in `vmad`
  bool isUnified = false;  ///< `[a].unified`
  bool isIndexed = false;  ///< The address `array[register]`; these are its two elements
  Selector selector{};
  uint32_t id = 0;
  int64_t value = 0;
  std::vector<Operand> elements{};
  /// Injected code refers to the variables and functions of its tool's module.
  std::optional<uint32_t> foreignModule{};

  bool isConstant() const {
    return kind == Kind::Integer || kind == Kind::Float32 || kind == Kind::Float64;
  }
  bool isVariable() const { return kind == Kind::LocalVariable || kind == Kind::ModuleVariable; }
  SpecialRegister special() const { return {ptx::Special(id), unsigned(value)}; }

  bool operator==(const Operand&) const = default;
};

struct Instruction {
  Mnemonic mnemonic;
  /// The mnemonic as written, if it has suffixes that the instruction table does not know.
  std::string foreignSpelling;
  std::optional<Operand> guard;
  std::vector<Operand> operands;
  Position position;
  bool isInjected = false;

  std::string name() const { return foreignSpelling.empty() ? mnemonic.text() : foreignSpelling; }

  bool operator==(const Instruction&) const = default;
};

enum class Linkage : uint8_t { Internal, Visible, Extern, Weak, Common };

/// An address inside a variable's initial value.
struct Relocation {
  uint64_t offset = 0;
  Operand target;
  bool isGeneric = false;
  uint64_t byteMask = 0;  ///< If not 0, the one byte of the address that is stored

  bool operator==(const Relocation&) const = default;
};

struct Variable {
  std::string name;
  Linkage linkage = Linkage::Internal;
  Space space = Space::Global;
  Type type = Type::None;
  unsigned vectorWidth = 1;
  unsigned declaredAlignment = 0;
  bool isArray = false;
  uint64_t length = 1;                ///< All dimensions multiplied; 0 if the array has no size
  std::string attributes;             ///< The contents of `.attribute(...)`
  std::string pointerAttributes;      ///< `.ptr` and what follows it
  std::string opaqueInitializer;      ///< The fields of a texture, sampler or surface reference
  std::vector<uint8_t> initialBytes;  ///< What it does not cover is zero
  std::vector<Relocation> relocations;
  Position position;

  bool isManaged() const { return attributes.find(".managed") != std::string::npos; }
  uint64_t elementSize() const { return uint64_t{bytesOf(type)} * vectorWidth; }
  uint64_t size() const { return elementSize() * length; }
  uint64_t alignment() const { return std::max<uint64_t>(declaredAlignment, elementSize()); }

  bool operator==(const Variable&) const = default;
};

/// A directive with numbers for arguments, such as `.maxntid 256, 1, 1` or `.noreturn`.
struct Directive {
  std::string name;
  std::vector<uint32_t> arguments;

  bool operator==(const Directive&) const = default;
};

struct Signature {
  std::vector<Variable> results;
  std::vector<Variable> parameters;
  std::vector<Directive> directives;

  const Directive* directive(std::string_view name) const {
    const auto found = std::ranges::find(directives, name, &Directive::name);
    return found == directives.end() ? nullptr : &*found;
  }

  bool operator==(const Signature&) const = default;
};

struct SourceLine {
  uint32_t file = 0;
  uint32_t line = 0;
  uint32_t column = 0;

  auto operator<=>(const SourceLine&) const = default;
};

/// `.loc`: where the instructions that follow came from.
struct SourceMark {
  SourceLine source;
  std::string inlinedFunction;  ///< A label in `.debug_str`; empty unless the code was inlined
  SourceLine inlinedAt;

  bool operator==(const SourceMark&) const = default;
};

struct Pragma {
  std::string text;  ///< The quoted strings

  bool operator==(const Pragma&) const = default;
};

struct Label {
  enum class Kind : uint8_t { Code, BranchTargets, CallTargets, CallPrototype };

  std::string name;
  Kind kind = Kind::Code;
  std::vector<Operand> targets;
  Signature prototype;

  bool operator==(const Label&) const = default;
};

struct LabelDefinition {
  uint32_t label = 0;

  bool operator==(const LabelDefinition&) const = default;
};

using Statement = std::variant<Instruction, LabelDefinition, SourceMark, Pragma>;

struct Register {
  std::string name;
  Type type = Type::None;

  bool operator==(const Register&) const = default;
};

struct Body {
  std::vector<Register> registers;
  std::vector<Variable> variables;
  /// For each result and then each parameter of the signature, the operand that stands for it.
  std::vector<Operand> formals;
  std::vector<Label> labels;
  std::vector<Statement> statements;

  bool operator==(const Body&) const = default;
};

struct Function {
  std::string name;
  Linkage linkage = Linkage::Internal;
  bool isKernel = false;
  bool isDefined = false;
  std::optional<uint32_t> aliasOf;
  std::string attributes;  ///< The contents of `.attribute(...)`
  Signature signature;
  Position position;

  bool operator==(const Function&) const = default;
};

/// Calls `visit` for each operand that has no elements, the guard included.
template <class InstructionType, class Visitor>
void forEachLeaf(InstructionType& instruction, Visitor visit) {
  const auto descend = [&](const auto& self, auto& operand) -> void {
    for (auto& element : operand.elements) self(self, element);
    if (operand.elements.empty()) visit(operand);
  };
  if (instruction.guard) visit(*instruction.guard);
  for (auto& operand : instruction.operands) descend(descend, operand);
}

/// The bits of a constant operand when it is used as a value of `type`.
uint64_t constantBits(const Operand& constant, Type type);

}  // namespace ocelot::ptx
