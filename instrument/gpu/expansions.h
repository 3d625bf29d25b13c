#pragma once

#include <map>
#include <string_view>

#include "ocelot/lowering/call_graph.h"
#include "ocelot/ptx/code_writer.h"

namespace ocelot::instrument {

/// Writes plain PTX for `tool.update`, `tool.footprint` and `tool.conflicts`. Each gets a copy of
/// its routine, unless the kernel has very many: those call one copy, which is added to the module.
class Expansions {
 public:
  Expansions(const ptx::Program& program, const lowering::CallGraph& calls, ptx::Module& module);

  void expand(const ptx::Instruction& instruction, ptx::CodeWriter& code);

 private:
  ptx::Operand functionFor(const ptx::Instruction& instruction);

  ptx::Module& module_;
  bool sharesRoutines_;
  std::map<std::string_view, uint32_t> functions_;
};

}  // namespace ocelot::instrument
