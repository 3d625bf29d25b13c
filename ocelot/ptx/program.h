#pragma once

#include <unordered_map>

#include "ocelot/ptx/module.h"

namespace ocelot::ptx {

struct FunctionId {
  uint32_t module = 0;
  uint32_t function = 0;

  auto operator<=>(const FunctionId&) const = default;
};

/// Where a program's variables lie. Each context has its own data, and all share what is managed.
struct Segments {
  std::byte* data = nullptr;
  std::byte* managed = nullptr;
  std::byte* tools = nullptr;  ///< Each instrumented launch has its own
};

enum class Segment : uint8_t { Data, Managed, Tools };

/// Modules linked together: each name refers to one definition, and every `.const` and `.global`
/// variable has its place in a segment, constants first.
class Program {
 public:
  /// `gap` bytes stay unused after each variable, so that an overflow meets no other.
  explicit Program(std::vector<std::unique_ptr<Module>> modules, uint64_t gap = 0);

  /// A copy of a program can take tools and new bodies, and its addresses stay those of the
  /// original. This returns the tool's number as a module. It exports nothing.
  uint32_t addTool(std::shared_ptr<const Module> tool);
  /// The new body must begin with the variables of the old one.
  void revise(FunctionId id, Body body);
  bool isTool(uint32_t module) const { return module >= firstTool_; }
  uint32_t moduleCount() const { return uint32_t(modules_.size()); }

  const Module& moduleOf(FunctionId id) const { return *modules_[id.module]; }
  const Function& function(FunctionId id) const { return moduleOf(id).functions[id.function]; }
  const Body& body(FunctionId id) const;

  std::vector<FunctionId> kernels() const;
  std::optional<FunctionId> findKernel(const std::string& name) const;
  const Variable* findVariable(const std::string& name) const;

  /// The definition that a declaration stands for, or the declaration if there is none.
  FunctionId definitionOf(FunctionId declared) const;
  /// The same for a function operand inside `user`, and for a variable operand.
  FunctionId functionOf(FunctionId user, const Operand& function) const {
    return definitionOf({function.foreignModule.value_or(user.module), function.id});
  }
  const Variable& definitionOf(FunctionId user, const Operand& variable) const;

  /// The value of a pointer to the function. It is a name, not a place in memory.
  uint64_t addressOf(FunctionId declared) const;
  /// The reverse, or null.
  const Function* functionAt(uint64_t address) const;
  /// Functions that a pointer may refer to. This parses every body.
  std::vector<FunctionId> addressTakenFunctions() const;

  uint64_t constantSize() const { return constantSize_; }
  uint64_t dataSize() const { return dataSize_; }
  uint64_t managedSize() const { return managedSize_; }
  uint64_t toolDataSize() const { return toolDataSize_; }
  uint64_t dataAlignment() const { return dataAlignment_; }
  /// Where a definition lies in its segment, if it has one.
  std::optional<uint64_t> offsetOf(const Variable& definition) const;
  /// For a definition that has an offset.
  Segment segmentOf(const Variable& definition) const { return places_.at(&definition).segment; }
  /// Null if it has none.
  std::byte* addressOf(const Variable& definition, Segments segments) const;
  /// Writes the initial values.
  void initialize(Segments segments, bool includesManaged) const;
  void initializeTools(Segments segments) const;
  /// Every definition that has a place.
  std::vector<const Variable*> placedVariables() const;

 private:
  struct Datum {
    const Variable* variable;
    FunctionId scope;
  };

  struct Place {
    Segment segment;
    uint64_t offset;
  };

  void exportSymbols(uint32_t module);
  void collectData(uint32_t module);
  void layOut(Space space, uint64_t gap);
  void writeInitialValue(const Datum& datum, Segments segments) const;
  uint64_t relocated(const Relocation& relocation, FunctionId scope, Segments segments) const;

  std::vector<std::shared_ptr<const Module>> modules_;
  uint32_t firstTool_;
  std::map<FunctionId, Body> revised_;
  std::unordered_map<std::string, FunctionId> exportedFunctions_;
  std::unordered_map<std::string, const Variable*> exportedVariables_;
  std::vector<Datum> data_;
  std::unordered_map<const Variable*, Place> places_;
  uint64_t constantSize_ = 0;
  uint64_t dataSize_ = 0;
  uint64_t managedSize_ = 0;
  uint64_t toolDataSize_ = 0;
  uint64_t dataAlignment_ = 1;
};

}  // namespace ocelot::ptx
