// The stand-in is a second copy of Ocelot's driver API and core, which the gpu back end can load in
// place of NVIDIA's driver. It plays a plain device, whatever the first copy has been asked to do.

#include "runtime/core/process.h"

namespace ocelot::runtime {

void adjustSettings(Settings& settings) {
  Settings plain;
  plain.threads = settings.threads;
  plain.computeCapability = settings.computeCapability;
  plain.cacheFolder = settings.cacheFolder;
  plain.cacheSize = settings.cacheSize;
  settings = plain;
}

}  // namespace ocelot::runtime
