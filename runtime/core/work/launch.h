#pragma once

#include "runtime/core/code/function.h"
#include "runtime/core/observe/call_stack.h"

namespace ocelot::runtime {

struct LaunchShape {
  Dim3 grid;
  Dim3 block;
  uint64_t dynamicShared = 0;
  bool isCooperative = false;
};

/// A kernel's parameters, laid out as it reads them.
class Arguments {
 public:
  explicit Arguments(const kernel::Kernel& kernel)
      : lines_(kernel.parameterSize / sizeof(Line) + 1) {}

  std::byte* bytes() { return reinterpret_cast<std::byte*>(lines_.data()); }

  /// One for each parameter, made only when the program asks to see them.
  std::vector<void*> pointers;

 private:
  struct alignas(64) Line {
    std::array<std::byte, 64> bytes;
  };

  std::vector<Line> lines_;
};

/// A launch that has been checked. It keeps all that it needs alive, and can run many times.
struct KernelLaunch {
  /// The arguments are zero. Throws a CudaError.
  static KernelLaunch plan(Context& context, std::shared_ptr<Function> function,
                           const LaunchShape& shape);
  /// `handle` stands for the kernel. The arguments come one by one, or else packed as the driver
  /// API's `extra` describes.
  static KernelLaunch plan(Context& context, const void* handle, const LaunchShape& shape,
                           void* const* arguments, void* const* extra = nullptr);

  const kernel::Kernel& kernel() const { return loaded->kernel->description(); }

  Context* context = nullptr;
  const void* handle = nullptr;
  std::shared_ptr<Function> function;
  std::shared_ptr<const Function::Loaded> loaded;
  LaunchShape shape;
  ptx::Segments segments;
  std::shared_ptr<Arguments> arguments;
  std::shared_ptr<const CallStack> caller{};  ///< Only while examining
};

/// Runs the grid and then all that it has launched. A failure is reported and is a CudaError.
void run(const KernelLaunch& launch);

}  // namespace ocelot::runtime
