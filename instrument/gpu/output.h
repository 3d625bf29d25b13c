#pragma once

#include "instrument/gpu/expansions.h"
#include "instrument/gpu/standalone.h"
#include "ocelot/lowering/call_graph.h"
#include "ocelot/ptx/code_writer.h"

namespace ocelot::instrument {

/// The standalone module while it is being filled. Each symbol enters it when first asked for.
class Output {
 public:
  Output(const ptx::Program& source, ptx::FunctionId kernel);

  /// Throws UnsupportedError for a function that neither the program nor the driver defines.
  ptx::Operand functionFor(ptx::FunctionId definition);
  ptx::Operand sharedVariableFor(const ptx::Variable& definition);
  ptx::Operand constants();
  ptx::Operand readBase(Standalone::Base base, ptx::CodeWriter& code) const;

  /// Tools keep their thread state in a local array of the kernel's. If there is any, each device
  /// function takes the array's address as its first parameter.
  const std::vector<int64_t>& stateKeys() const { return stateKeys_; }
  void addStateParameter(ptx::Signature& signature, std::string name) const;

  const ptx::Program& program;
  const ptx::FunctionId entry;
  lowering::CallGraph calls;
  ptx::Module module{"standalone"};
  Expansions expansions{program, calls, module};
  Standalone result;

 private:
  ptx::Operand add(ptx::Variable variable);

  std::map<ptx::FunctionId, uint32_t> functions_;
  std::map<const ptx::Variable*, ptx::Operand> shared_;
  ptx::Operand bases_;
  std::optional<ptx::Operand> constants_;
  std::vector<int64_t> stateKeys_;
};

inline constexpr const char* kStateRegister = "%ocelot_state";

ptx::Variable arrayOf(ptx::Type type, uint64_t length, ptx::Space space, std::string name);

}  // namespace ocelot::instrument
