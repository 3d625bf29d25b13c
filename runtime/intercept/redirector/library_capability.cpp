#include "runtime/intercept/redirector/library_capability.h"

namespace ocelot::intercept {

int capabilityShownTo(const LoadedObject& object, binary::Bytes file) {
  constexpr int kFutureCapability = 990;
  if (object.stem() == "libcurand") return kFutureCapability;
  if (object.stem() != "libnvcomp") return 0;
  unsigned newest = 0;
  for (const binary::FatBinary& container : binary::fatBinariesInFile(file).whole)
    for (const binary::PtxImage& image : container.ptxImages())
      newest = std::max(newest, image.architecture);
  return int(newest);
}

}  // namespace ocelot::intercept
