#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "ocelot/ptx/lexer.h"

namespace ocelot::ptx {

/// One PTX text. Declarations are read at once; a function's body is parsed when first asked for,
/// because binaries carry megabytes of PTX that never run.
class Module {
 public:
  /// `name` stands for the text in messages. Throws InputError.
  Module(std::string name, std::string text);
  /// An empty module, to be filled in.
  explicit Module(std::string name) : name_(std::move(name)) {}
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  const std::string& name() const { return name_; }
  std::string_view text() const { return text_; }
  /// 75 for `sm_75`.
  unsigned architecture() const;

  /// The variable or function of that name.
  std::optional<Operand> find(std::string_view symbol) const;

  /// The body of a defined function. Throws InputError. Any thread may call it.
  const Body& body(uint32_t function) const;

  void define(uint32_t function, Body body);

  unsigned majorVersion = 0;
  unsigned minorVersion = 0;
  unsigned addressBits = 0;  ///< If it is not given, addresses are as wide as the host's
  std::vector<std::string> targets;
  std::vector<Pragma> pragmas;
  std::vector<Variable> variables;
  std::vector<Function> functions;
  /// Functions whose text suggests that they declare `.global` or `.const` variables.
  std::vector<uint32_t> functionsThatMayDeclareData;
  std::map<uint32_t, std::string> sourceFiles;
  /// `.section` blocks and `@@DWARF` lines, as written.
  std::vector<std::string_view> debugData;

 private:
  friend class ModuleParser;

  struct LazyBody {
    Lexer start;
    std::unique_ptr<const Body> parsed;
  };

  std::string name_;
  std::string text_;
  std::map<std::string, Operand, std::less<>> symbols_;
  mutable std::mutex bodiesMutex_;
  mutable std::map<uint32_t, LazyBody> bodies_;
};

}  // namespace ocelot::ptx
