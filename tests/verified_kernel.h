#pragma once

#include <gtest/gtest.h>

#include "ocelot/kernel/verifier.h"
#include "ocelot/passes/pipeline.h"

namespace ocelot::test {

/// passes::buildKernel, with the verifier run after every step.
inline kernel::Kernel buildVerifiedKernel(const ptx::Program& program, ptx::FunctionId entry,
                                          passes::Options options = {}) {
  options.afterStep = [observe = options.afterStep](std::string_view step,
                                                    const kernel::Kernel& code) {
    EXPECT_EQ(kernel::findViolation(code), std::nullopt) << "after " << step;
    if (observe) observe(step, code);
  };
  kernel::Kernel code = passes::buildKernel(program, entry, options);
  EXPECT_EQ(kernel::findScheduleViolation(code), std::nullopt);
  return code;
}

}  // namespace ocelot::test
