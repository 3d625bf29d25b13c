#include <fmt/format.h>

#include "cli/doctor/api_use.h"
#include "cli/doctor/diagnosis.h"
#include "ocelot/binary/elf_file.h"
#include "ocelot/binary/fatbin.h"
#include "ocelot/binary/mapped_file.h"
#include "ocelot/binary/nvidia_libraries.h"
#include "ocelot/support/child_process.h"
#include "ocelot/support/error.h"
#include "ocelot/support/files.h"
#include "ocelot/support/installation.h"
#include "ocelot/support/text.h"
#include "runtime/intercept/gpu_library_list.h"
#include "runtime/intercept/replaced_library.h"
#include "runtime/intercept/scanner/static_copy.h"

namespace ocelot::cli {
namespace {

namespace fs = std::filesystem;

class ProgramDiagnosis {
 public:
  ProgramDiagnosis(std::string path, const Settings& settings)
      : path_(std::move(path)), settings_(settings) {}

  Diagnosis run() {
    const binary::MappedFile file(path_.c_str());
    errno = file.error();
    if (errno != 0) throwFileError("read", path_);
    if (!binary::ElfFile::isElf(file.bytes()))
      throw InputError(fmt::format(
          "{} is no 64-bit ELF program or library; for a script, name the program that it starts",
          path_));
    if (binary::ElfFile(file.bytes()).section(".dynamic").empty())
      problem("Runtime", "it is not linked dynamically; link it without `-static`");
    const std::vector<std::string> libraries = findLibraries();
    chooseDevice(libraries);
    examine(path_, file.bytes());
    for (const std::string& library : libraries)
      examine(library, binary::MappedFile(library.c_str()).bytes());
    checkCalls();
    checkLookUps();
    if (found_.empty())
      problem("Kernels", "it does not use CUDA; if it loads a library that does, name that");
    return found_;
  }

 private:
  void note(const char* topic, std::string text) { found_.push_back({topic, std::move(text)}); }
  void problem(const char* topic, std::string text) {
    found_.push_back({topic, std::move(text), true});
  }

  /// The linked libraries whose code must be examined too. The CUDA runtime and driver, NVIDIA's
  /// libraries and missing libraries only get an observation.
  std::vector<std::string> findLibraries() {
    // NOLINTNEXTLINE(concurrency-mt-unsafe)
    const char* searchPath = std::getenv("LD_LIBRARY_PATH");
    const ProcessResult listing = runAndCapture(
        {"env",
         fmt::format("LD_LIBRARY_PATH={}{}{}", libraryFolder().string(),
                     searchPath != nullptr ? ":" : "", searchPath != nullptr ? searchPath : ""),
         "ldd", fs::absolute(path_)});
    std::vector<std::string> libraries;
    for (const std::string& line : linesOf(listing.out)) {
      constexpr std::string_view kArrow = " => ";
      const size_t arrow = line.find(kArrow);
      if (arrow == std::string::npos) continue;
      const std::string name(trimmed(line.substr(0, arrow)));
      const std::string rest = line.substr(arrow + kArrow.size());
      if (name.starts_with("libcudart.so.") || name == "libcuda.so.1") {
        addApiLibrary(name, "shared");
      } else if (const auto replaced = intercept::LibraryName::parse(name)) {
        addReplacedLibrary(*replaced);
      } else if (rest == "not found") {
        problem("Libraries", name + " is not found; add its folder to LD_LIBRARY_PATH");
      } else if (!noteIfLibraryOfKernels(name) && !name.starts_with("libocelot-")) {
        libraries.push_back(rest.substr(0, rest.rfind(" (0x")));
      }
    }
    return libraries;
  }

  void chooseDevice(std::vector<std::string> files) {
    files.push_back(path_);
    const OwnCode code(files);
    capability_ = code.computeCapability(settings_);
    std::ranges::move(diagnoseDeviceFor(code, settings_), std::back_inserter(found_));
  }

  void addApiLibrary(const std::string& name, std::string_view linkage) {
    if (!exists(libraryFolder() / name))
      return problem("Runtime",
                     name + " is from neither CUDA 12 nor 13; build it with one of those");
    note("Runtime", fmt::format("{}, {}", name, linkage));
    apiLibraries_.emplace_back(name);
  }

  /// Ocelot's file for one of NVIDIA's libraries, or nothing if this build has none.
  static std::optional<std::string> ownFileFor(const intercept::LibraryName& name) {
    for (const std::string_view stem : {name.stem, name.library->stem})
      if (std::string file = fmt::format("{}.so.{}", stem, name.major);
          exists(libraryFolder() / file))
        return file;
    return std::nullopt;
  }

  void addReplacedLibrary(const intercept::LibraryName& name) {
    const auto file = ownFileFor(name);
    if (!file)
      return problem("Libraries", fmt::format("Ocelot has no replacement for version {} of {}",
                                              name.major, name.library->name));
    note("Libraries", fmt::format("{} is Ocelot's own {}", *file, name.library->name));
    apiLibraries_.emplace_back(*file);
  }

  bool noteIfLibraryOfKernels(const std::string& name) {
    constexpr std::array kWithPtx{"libcudss.", "libcurand.", "libcusparse.",
                                  "libnpp",    "libnvcomp.", "libnvjpeg."};
    if (std::ranges::any_of(kWithPtx, [&](const char* start) { return name.starts_with(start); })) {
      note("Libraries", name + " is NVIDIA's, and runs from its own PTX");
      return true;
    }
    const auto* library =
        std::ranges::find(intercept::kGpuLibraries, name.substr(0, name.find_first_of(".-")),
                          &intercept::GpuLibrary::stem);
    if (library == intercept::kGpuLibraries.end()) return false;
    problem("Libraries", fmt::format("it links to {}, whose kernels are mostly GPU machine code "
                                     "that Ocelot cannot run",
                                     library->name));
    return true;
  }

  void noteStaticCopies(const std::string& path, binary::Bytes file) {
    for (const intercept::ReplacedLibrary& library : intercept::kReplacedLibraries) try {
        if (!binary::holdsLibrary(file, library.stem)) continue;
        intercept::symbolTableOfStaticCopy(binary::ElfFile(file), library);
        note("Libraries",
             fmt::format("Ocelot's own {} answers for the copy in {}", library.name, path));
      } catch (const UnsupportedError& error) {
        problem("Libraries", fmt::format("{}: NVIDIA's {} cannot be replaced: {}", path,
                                         library.name, error.what()));
      }
  }

  void examine(const std::string& path, binary::Bytes file) {
    noteStaticCopies(path, file);
    bool registersNoKernel = false;
    try {
      ApiUse use = apiUseOf(file);
      registersNoKernel = use.functions.contains("__cudaUnregisterFatBinary") &&
                          !use.functions.contains("__cudaRegisterFunction");
      if (!use.staticRuntime.empty())
        addApiLibrary("libcudart.so." + use.staticRuntime.substr(0, use.staticRuntime.find('.')),
                      fmt::format("version {}, static in {}", use.staticRuntime, path));
      calls_.merge(use.functions);
      lookedUp_.merge(use.lookedUp);
    } catch (const std::runtime_error& error) {
      problem("Runtime", fmt::format("{}: {}", path, error.what()));
    }
    try {
      // nvcc's link step adds a fat binary without PTX even to a program that has only host code.
      const binary::EmbeddedCode embedded = binary::fatBinariesInFile(file);
      const auto lacksPtx = [](const binary::FatBinary& each) { return each.ptxImages().empty(); };
      if (!registersNoKernel || !std::ranges::all_of(embedded.whole, lacksPtx))
        std::ranges::move(diagnoseKernels(path, capability_), std::back_inserter(found_));
    } catch (const std::runtime_error& error) {
      problem("Kernels", error.what());
    }
  }

  void checkCalls() {
    size_t implemented = 0;
    for (const std::string& name : calls_) {
      const auto isIn = [&](auto part) {
        return std::ranges::any_of(apiLibraries_, [&](const ApiLibrary& library) {
          return (library.*part).contains(name);
        });
      };
      if (isIn(&ApiLibrary::implemented)) {
        ++implemented;
      } else if (isIn(&ApiLibrary::unimplemented)) {
        problem("API", name + " is not implemented");
      }
    }
    if (implemented != 0) note("API", "calls " + counted(implemented, "implemented function"));
  }

  /// A program may open any of Ocelot's libraries, whichever it links to.
  static std::vector<ApiLibrary> allApiLibraries() {
    std::vector<ApiLibrary> libraries{ApiLibrary("libcudart.so.12"), ApiLibrary("libcudart.so.13")};
    for (const intercept::ReplacedLibrary& library : intercept::kReplacedLibraries)
      if (const auto file = ownFileFor({&library, library.stem, library.majors[1]}))
        libraries.emplace_back(*file);
    return libraries;
  }

  void checkLookUps() {
    std::erase_if(lookedUp_, [&](const std::string& name) { return calls_.contains(name); });
    if (lookedUp_.empty()) return;
    const std::vector<ApiLibrary> libraries = allApiLibraries();
    size_t implemented = 0;
    for (const std::string& name : lookedUp_) {
      const auto implements = [&](const ApiLibrary& each) {
        return each.implementsVersionOf(name);
      };
      const auto lacks = [&](const ApiLibrary& each) { return each.unimplemented.contains(name); };
      if (std::ranges::any_of(libraries, implements)) {
        ++implemented;
      } else if (std::ranges::any_of(libraries, lacks)) {
        problem("API", name + ", which it looks up by name, is not implemented");
      }
    }
    if (implemented != 0)
      note("API", fmt::format("looks up {} by name", counted(implemented, "implemented function")));
  }

  std::string path_;
  const Settings& settings_;
  unsigned capability_ = 0;
  std::vector<ApiLibrary> apiLibraries_;
  std::set<std::string> calls_;
  std::set<std::string> lookedUp_;
  Diagnosis found_;
};

}  // namespace

Diagnosis diagnoseProgram(const std::string& path, const Settings& settings) {
  return ProgramDiagnosis(path, settings).run();
}

}  // namespace ocelot::cli
