#pragma once

// The translator compiles a kernel's IR to machine code, for one thread block size. This header is
// its whole interface. Its folders are the stages, and each includes only those above it:
//
//     plan/       Chooses the vector width and cuts the kernel into regions. Uses no LLVM
//     emit/       Writes each region as an LLVM function
//     jit/        Optimises, compiles, caches and links those functions
//     handover/   Moves warps between the emulator and the compiled regions
//     listing/    Disassembles the regions for `ocelot inspect`
//
// Start with plan/region_plan.h, emit/region.h and handover/compiled_kernel.h.

#include <pthread.h>

#include <filesystem>
#include <memory>

#include "emulator/launch.h"
#include "ocelot/analysis/launch_assumptions.h"
#include "ocelot/support/architecture.h"
#include "ocelot/support/settings.h"
#include "translator/listing/listing.h"

namespace ocelot::translator {

/// A kernel on its way to machine code. The units that the code cache had are already loaded.
class Compilation {
 public:
  virtual ~Compilation() = default;

  /// The size, in operations, of each unit that the cache lacked.
  virtual std::span<const size_t> missingUnits() const = 0;
  /// Takes an index into `missingUnits`. Several threads may compile different units at once.
  virtual void compileUnit(size_t index) = 0;
  /// Null unless every unit has been compiled.
  virtual std::unique_ptr<emulator::NativeCode> takeCode() = 0;
};

struct CompileOptions {
  /// The code may be used only for launches in which these hold.
  analysis::LaunchAssumptions assumptions{};
  /// For tests. Unless 0, even a small kernel is run in segments, of about this many operations.
  size_t segmentSize = 0;
};

/// Any thread may call a Translator.
class Translator {
 public:
  virtual ~Translator() = default;

  /// Plans a kernel, and looks its code up in the cache. The executable and the translator must
  /// outlive the result and its code. It is null after `shutDown`, or if the kernel is so large
  /// that compiling would take minutes.
  virtual std::unique_ptr<Compilation> begin(const emulator::Executable& executable, Dim3 blockDim,
                                             const CompileOptions& options) = 0;
  /// Takes all steps of a compilation on this thread.
  std::unique_ptr<emulator::NativeCode> compile(const emulator::Executable& executable,
                                                Dim3 blockDim, const CompileOptions& options) {
    const std::unique_ptr<Compilation> compilation = begin(executable, blockDim, options);
    if (!compilation) return nullptr;
    for (size_t unit = 0; unit < compilation->missingUnits().size(); ++unit)
      compilation->compileUnit(unit);
    return compilation->takeCode();
  }
  /// The optimised LLVM IR that `compile` would turn into machine code.
  virtual std::string optimizedIr(const emulator::Executable& executable, Dim3 blockDim) = 0;
  /// The machine code that `compile` would make, disassembled.
  virtual std::vector<ListedFunction> list(const emulator::Executable& executable,
                                           Dim3 blockDim) = 0;

  /// A sentence that names the target CPU. Throws InputError if the host cannot run its code.
  virtual std::string describeMachine() const = 0;
  /// Allows no more compilation. Call it before LLVM's static objects are destroyed. Code that
  /// exists keeps working. Of the threads that are planning or compiling, it stops the expendable
  /// ones for good and waits for the others. Returns how many it has stopped.
  virtual size_t shutDown(std::span<const pthread_t> expendable) = 0;
  /// Differs between any two translators that could make different code.
  virtual std::string identity() const = 0;
};

/// Loads the translator's library, and LLVM with it, from the folder of Ocelot's libraries. Both
/// stay out of the program's symbol scope. A translator for an architecture other than the host's
/// cannot `compile`. Throws InputError.
std::unique_ptr<Translator> loadTranslator(const std::filesystem::path& libraries,
                                           const Settings& settings,
                                           Architecture target = kHostArchitecture);

/// The one symbol that the translator's library exports.
extern "C" [[gnu::visibility("default")]] Translator* ocelotCreateTranslator(
    const Settings& settings, Architecture target);

}  // namespace ocelot::translator
