#include "emulator/issue.h"

#include <fmt/core.h>

#include "emulator/executable.h"

namespace ocelot::emulator {

std::string Issue::describeThread(unsigned lane) const {
  Dim3 index = blockIndex();
  Dim3 thread = threadIndex(lane);
  if (const auto& reshaping = launch->executable->kernel().reshaping) {
    const Dim3 position = reshaping->convert(index * launch->block + thread);
    index = position / reshaping->originalBlock;
    thread = position - index * reshaping->originalBlock;
  }
  return fmt::format("block {}, thread {}", index.text(), thread.text());
}

void Issue::fail(KernelFault::Kind kind, unsigned lane, std::string_view what) const {
  throw KernelFault(kind,
                    fmt::format("{}, at {}: {}", describeThread(lane),
                                launch->executable->kernel().describe(operation().origin), what));
}

}  // namespace ocelot::emulator
