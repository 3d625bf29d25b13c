#include "runtime/intercept/redirector/library_capability.h"

namespace ocelot::intercept {

int capabilityShownTo(const LoadedObject& object, binary::Bytes file) {
  constexpr int kFutureCapability = 990;
  if (object.stem() == "libcurand") return kFutureCapability;
  if (object.stem() != "libnvcomp") return 0;
  unsigned oldest = 0;
  for (const binary::FatBinary& container : binary::fatBinariesInFile(file).whole)
    for (const binary::PtxImage& image : container.ptxImages())
      if (oldest == 0 || image.architecture < oldest) oldest = image.architecture;
  return int(oldest);
}

}  // namespace ocelot::intercept
