#include "emulator/instructions/matrix/micro_kernel_template.h"

namespace ocelot::emulator {

MicroKernels baselineMicroKernelsFor([[maybe_unused]] const ProductForm& form) {
#ifdef __x86_64__
  // Code for each common form takes long to compile, and x86 CPUs without AVX2 are rare.
  return {multiplyTiles<FloatProducts<4>>, multiplyBatch<FloatProducts<4>>};
#else
  return microKernelsFor<FloatProducts<4>>(form);
#endif
}

}  // namespace ocelot::emulator
