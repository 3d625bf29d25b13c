#pragma once

#include "ocelot/ptx/code_writer.h"

namespace ocelot::instrument {

/// Writes plain PTX for `tool.update`, `tool.footprint` or `tool.conflicts`.
void expandForGpu(const ptx::Instruction& instruction, ptx::CodeWriter& code);

}  // namespace ocelot::instrument
