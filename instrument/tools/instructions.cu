// How many PTX instructions run, and of which kinds.

#include <ocelot/tool.h>

using namespace ocelot::tool;

OCELOT_COUNTER(warp_instructions);
OCELOT_COUNTER(thread_instructions);
OCELOT_COUNTER(enabled_thread_instructions);
OCELOT_COUNTER(floating_point_operations);
OCELOT_COUNTER(tensor_core_operations);
OCELOT_SITE_TABLE(basic_block_executions);
OCELOT_SITE_TABLE(basic_block_issues);
OCELOT_COUNTER(barriers);

OCELOT_PROBE(issue, before().evenIfDisabled()) {
  warp_instructions.addOnce();
  thread_instructions.add();
  enabled_thread_instructions.add(u64(site.isEnabled()));
  if (site.floatOperations() != 0)
    floating_point_operations.add(site.isEnabled() ? site.floatOperations() : 0);
  if (site.tensorCoreOperations() != 0)
    tensor_core_operations.add(site.isEnabled() ? site.tensorCoreOperations() : 0);
  if (site.is(Class::Barrier)) barriers.addOnce();
}

// The shape of this product is in an operand's descriptor.
OCELOT_PROBE(watch, before().named("tcgen05.mma")) {
  detail::askHost<HostRequest::WatchDescriptor>();
}

OCELOT_PROBE(described, after().named("tcgen05.mma")) {
  tensor_core_operations.addOnce(detail::askHost<HostRequest::DescribedOperations>());
}

OCELOT_PROBE(enter, basicBlockEntry()) {
  basic_block_executions.add();
  basic_block_issues.addOnce();
}

#define MIX(name, which)                                                                     \
  OCELOT_COUNTER(name##_instructions);                                                       \
  OCELOT_PROBE(name, before(Class::which).evenIfDisabled()) {                                \
    if (Class::which == Class::Copy || !site.is(Class::Copy)) name##_instructions.addOnce(); \
  }

MIX(arithmetic, Arithmetic)
MIX(logic, Logic)
MIX(comparison, Comparison)
MIX(conversion, Conversion)
MIX(move, Move)
MIX(load, Load)
MIX(store, Store)
MIX(atomic, Atomic)
MIX(copy, Copy)
MIX(texture, Texture)
MIX(matrix, Matrix)
MIX(branch, Branch)
MIX(call, Call)
MIX(return, Return)
MIX(barrier, Barrier)
MIX(collective, Collective)
MIX(other, Other)
