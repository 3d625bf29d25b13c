#include "emulator/issue.h"

#include <fmt/core.h>

#include "emulator/executable.h"

namespace ocelot::emulator {

std::string Issue::describeThread(unsigned lane) const {
  return fmt::format("block {}, thread {}", blockIndex().text(), threadIndex(lane).text());
}

void Issue::fail(KernelFault::Kind kind, unsigned lane, std::string_view what) const {
  throw KernelFault(kind,
                    fmt::format("{}, at {}: {}", describeThread(lane),
                                launch->executable->kernel().describe(operation().origin), what));
}

}  // namespace ocelot::emulator
