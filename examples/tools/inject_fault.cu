// Flips the sign of the first float that one thread computes, to see whether a program notices.

#include <ocelot/tool.h>

using namespace ocelot::tool;

constexpr u64 kVictim = 3;

OCELOT_SITE_TABLE(faults_injected);
OCELOT_THREAD_STATE(is_hit);

OCELOT_PROBE(flip, after(Class::Arithmetic).of(Type::Float)) {
  if (threadInGrid() != kVictim || is_hit.get() != 0) return;
  const Value result = site.result();
  site.replaceResult(0, result.bits ^ 1ULL << (result.width - 1));
  is_hit.set(1);
  faults_injected.add();
}
