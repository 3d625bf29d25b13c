// How many trips each thread makes round the loops of a kernel, after the compiler's unrolling.

#include <ocelot/tool.h>

using namespace ocelot::tool;

OCELOT_HISTOGRAM(threads_by_repeats, 64);
OCELOT_SITE_TABLE(loop_repeats);
OCELOT_THREAD_STATE(last_basic_block);
OCELOT_THREAD_STATE(repeats);

// A thread that does not move forward through the text has gone round a loop.
OCELOT_PROBE(enter, basicBlockEntry()) {
  const u64 isRepeat = u64(site.basicBlock() < last_basic_block.get());
  loop_repeats.add(isRepeat);
  repeats.set(repeats.get() + isRepeat);
  last_basic_block.set(site.basicBlock() + 1);
}

OCELOT_PROBE(leave, kernelExit()) { threads_by_repeats.add(repeats.get()); }
