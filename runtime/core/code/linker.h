#pragma once

// Turns the images that a program loads (fat binaries, PTX text, objects and archives) into one
// linked PTX program.

#include "ocelot/binary/register_counts.h"
#include "ocelot/ptx/program.h"
#include "ocelot/support/settings.h"

namespace ocelot::runtime {

struct LinkOptions {
  unsigned computeCapability = 0;  ///< Chooses among the PTX images of a fat binary
  bool hasRedZones = false;        ///< Whether unused gaps separate the variables
  bool forbidsPtxJit = false;      ///< Whether a fat binary must have a cubin that a GPU could load
  const DeviceModel* model = nullptr;  ///< If set, a fat binary that it cannot load is reported
};

/// A linked program, with what the cubins beside its PTX say about it.
struct LinkedCode {
  std::unique_ptr<ptx::Program> program;
  binary::RegisterCounts registers{};
  unsigned cubinArchitecture = 0;  ///< Of the machine code that a GPU would load, if there is any
};

/// Completes "The program contains" for an image in memory in which a kernel's PTX is not found.
std::string describeMissingPtxAt(const void* image, unsigned computeCapability);

/// Collects PTX from inputs, and links it. Damaged input throws InputError. Input that has no PTX
/// is reported, and throws a CudaError.
class Linker {
 public:
  /// The name for an image that the program has passed by its address.
  static constexpr const char* kUnnamedImage = "the loaded image";

  /// `ptxasOptions` are the program's options for the JIT compiler, as ptxas spells them.
  explicit Linker(LinkOptions options, std::string ptxasOptions = "")
      : options_(options), ptxasOptions_(std::move(ptxasOptions)) {}

  /// Adds a fat binary, nvcc's wrapper of one, PTX text, or the result of `image()`. `name` is used
  /// in messages.
  void add(const void* image, const std::string& name);
  /// Adds the contents of a file: a fat binary, PTX text, an object file or an archive.
  void add(binary::Bytes file, const std::string& name);

  /// Serialises the inputs as one text, which `cuLinkComplete` returns in place of a cubin.
  std::string image() const;
  /// PTX that was added as text is verified in full now. PTX from fat binaries is parsed one
  /// function at a time, as launches need it.
  LinkedCode link() const;

 private:
  struct Source {
    std::string name;
    std::string text;
    bool isFromCompiler;
  };

  void addText(std::string_view text, const std::string& name);
  void addSource(std::string name, std::string text, bool isFromCompiler);
  /// `linked` has the machine code of all the containers, if they are relocatable. Returns whether
  /// they have any PTX for the device.
  bool addContainers(const std::vector<binary::FatBinary>& containers,
                     const std::optional<binary::FatBinary>& linked, const std::string& name);
  void checkThatGpuLoads(const binary::FatBinary& container, const binary::PtxImage& ptx,
                         const std::string& name) const;
  void readCubinOf(const binary::FatBinary& container, unsigned ptxArchitecture);

  LinkOptions options_;
  std::string ptxasOptions_;
  std::vector<Source> sources_;
  binary::RegisterCounts registers_;
  unsigned cubinArchitecture_ = 0;
};

}  // namespace ocelot::runtime
