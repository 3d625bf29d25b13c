#include "emulator/instructions/matrix/micro_kernel_template.h"

#ifdef __x86_64__
namespace ocelot::emulator {

MicroKernels avx2MicroKernelsFor(const ProductForm& form) { return x86MicroKernelsFor<8>(form); }

}  // namespace ocelot::emulator
#endif
