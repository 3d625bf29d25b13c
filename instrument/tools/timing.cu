// How long each thread block takes, and where it runs. On a CPU a cycle is a nanosecond.

#include <ocelot/tool.h>

using namespace ocelot::tool;

OCELOT_BLOCK_SPAN(block_cycles);
OCELOT_BLOCK_TABLE(block_multiprocessor);

OCELOT_PROBE(enter, kernelEntry()) {
  if (warpInBlock() != 0) return;
  block_cycles.include(clock64());
  block_multiprocessor.raiseTo(multiprocessor());
}

OCELOT_PROBE(leave, kernelExit()) { block_cycles.include(clock64()); }
