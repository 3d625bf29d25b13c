// The stretch of global memory that each instruction touches. From these `ocelot model` works out a
// launch's footprint, which tells a kernel that streams through memory from one that reuses it.

#include <ocelot/tool.h>

using namespace ocelot::tool;

OCELOT_RANGE(global_addresses);

OCELOT_PROBE(access, before(Class::Load | Class::Store | Class::Atomic).in(Space::Global)) {
  global_addresses.include(double(site.address()));
}
