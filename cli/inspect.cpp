#include <fmt/format.h>

#include "cli/assembly.h"
#include "cli/command_line.h"
#include "cli/device_code.h"
#include "cli/graphviz.h"
#include "cli/own_code.h"
#include "emulator/executable.h"
#include "instrument/gpu/standalone.h"
#include "instrument/inject/inject.h"
#include "instrument/load/tool_loader.h"
#include "ocelot/kernel/printer.h"
#include "ocelot/passes/pipeline.h"
#include "ocelot/ptx/printer.h"
#include "ocelot/support/demangle.h"
#include "ocelot/support/error.h"
#include "ocelot/support/installation.h"
#include "ocelot/support/text.h"
#include "translator/translator.h"

namespace ocelot::cli {
namespace {

constexpr Dim3 kDefaultBlock{256};
constexpr std::string_view kAllSteps = "all";

Syntax inspectSyntax() {
  Syntax inspect{
      .command = "inspect",
      .operands = "FILE",
      .summary =
          "Lists the kernels in a program, library, object file, fat binary or PTX file, or shows "
          "their code.",
      .options = {
          {"ptx", nullptr, nullptr, "print the PTX"},
          {"gpu", nullptr, nullptr,
           "print each kernel as the module that the gpu back end would load"},
          {"tool", nullptr, "NAME|FILE", "with this tool's probes in it; may be repeated", false,
           true},
          {"ir", nullptr, nullptr, "print the kernel IR that both engines run"},
          {"after", nullptr, "PASS",
           "with --ir, print it as it is after this pass; `all` prints every step"},
          {"llvm", nullptr, nullptr, "print the LLVM IR that would be compiled"},
          {"asm", nullptr, nullptr, "print the machine code, under its PTX and source lines"},
          {"cfg", nullptr, nullptr, "print the control-flow graph, for Graphviz"},
          {"kernel", nullptr, "REGEX", "only kernels whose mangled or demangled name has a match"},
          {"block", nullptr, "X[,Y[,Z]]",
           "the block shape for --llvm, --asm and --cfg (default: 256), or to specialise --ir for"},
          {"target", nullptr, "NAME",
           "x86-64 or aarch64, for --llvm and --asm (default: this machine's)"}}};
  std::ranges::copy_if(kRunOptions, std::back_inserter(inspect.options),
                       [](const Option& option) { return option.affectsCode; });
  return inspect;
}

Dim3 parseBlock(const std::string& text) {
  const std::vector<std::string> parts = split(text, ",");
  const auto extent = [&](size_t axis) {
    return uint32_t{axis < parts.size() ? parseNumber<uint16_t>(parts[axis]).value_or(0)
                                        : uint16_t{1}};
  };
  const Dim3 block{extent(0), extent(1), extent(2)};
  const bool isWellFormed =
      parts.size() <= 3 && parts.size() == size_t(std::ranges::count(text, ',')) + 1;
  if (!isWellFormed || block.volume() == 0 || block.volume() > kMaxBlockThreads)
    throw UsageError(
        fmt::format("--block must be a shape of 1 to 1024 threads, such as 16,16, not `{}`", text));
  return block;
}

Architecture parseTarget(const std::string& name) {
  if (name == "x86-64") return Architecture::X86;
  if (name == "aarch64") return Architecture::Aarch64;
  throw UsageError(fmt::format("--target must be x86-64 or aarch64, not `{}`", name));
}

std::string parseStep(const std::string& name) {
  const std::vector<std::string_view> steps = passes::stepNames();
  if (name == kAllSteps || std::ranges::count(steps, name) != 0) return name;
  throw UsageError(fmt::format(
      "there is no pass `{}`; --after takes `{}` or one of these, which run in this order: {}",
      name, kAllSteps, fmt::join(steps, ", ")));
}

class Inspection {
 public:
  explicit Inspection(const CommandLine& line)
      : line_(line),
        block_(line.has("block") ? parseBlock(line.options.at("block")) : kDefaultBlock),
        filter_(line.patternOf("kernel")) {
    if (line.has("target")) target_ = parseTarget(line.options.at("target"));
    if (line.has("after")) step_ = parseStep(line.options.at("after"));
    for (const std::string& name : line.valuesOf("tool"))
      tools_.push_back(instrument::loadTool(name, line.settings));
  }

  int run() {
    capability_ = OwnCode({line_.operands[0]}).computeCapability(line_.settings);
    for (const DeviceCode& code : readDeviceCode(line_.operands[0], capability_)) {
      if (line_.has("ptx") && !line_.has("kernel")) {
        for (const ptx::Module* module : code.modules) fmt::print("{}", print(*module));
        continue;
      }
      for (const ptx::FunctionId kernel : code.program->kernels())
        if (filter_.matchesSymbol(code.program->function(kernel).name)) show(*code.program, kernel);
    }
    if (line_.has("kernel") && shown_ == 0)
      throw InputError(fmt::format("no kernel matches `{}`", filter_.text()));
    return hasFailed_ ? EXIT_FAILURE : EXIT_SUCCESS;
  }

 private:
  /// One kernel that cannot run does not hide the others.
  void show(const ptx::Program& program, ptx::FunctionId kernel) {
    ++shown_;
    const std::string name = demangle(program.function(kernel).name);
    if (line_.has("ptx"))
      return fmt::print("{}\n", print(program.moduleOf(kernel), kernel.function));
    if ((line_.has("llvm") || line_.has("asm")) && !translator_)
      translator_ = translator::loadTranslator(libraryFolder(), line_.settings, target_);
    if (!translator_ && !line_.has("cfg") && !line_.has("gpu") && !line_.has("ir"))
      fmt::print("{}\n", name);
    try {
      std::optional<instrument::InstrumentedKernel> probed;
      if (!tools_.empty()) probed.emplace(program, kernel, tools_, SiteFilter());
      const ptx::Program& shown = probed ? probed->program : program;
      if (line_.has("gpu"))
        return fmt::print("// {}\n{}\n", name,
                          instrument::makeStandaloneModule(shown, kernel).text);
      if (line_.has("ir")) return printIr(shown, kernel, name);
      const emulator::Executable executable(
          passes::buildKernel(shown, kernel,
                              {.lowering = loweringOptions(),
                               .blockDim = translator_ ? std::optional(block_) : std::nullopt}));
      const Dim3 compiledBlock = executable.kernel().blockDim.value_or(block_);
      if (line_.has("llvm")) {
        fmt::print("; {}\n{}\n", name, translator_->optimizedIr(executable, compiledBlock));
      } else if (line_.has("asm")) {
        fmt::print(
            "; {}\n{}\n", name,
            annotate(translator_->list(executable, compiledBlock), executable.kernel(), program));
      } else if (line_.has("cfg")) {
        fmt::print("{}", drawControlFlow(executable.kernel(), shown, block_));
      } else {
        summarize(executable.kernel(), program.moduleOf(kernel));
      }
    } catch (const std::runtime_error& error) {
      std::fflush(stdout);
      report(fmt::format("kernel `{}`: {}", name, error.what()));
      hasFailed_ = true;
    }
  }

  lowering::Options loweringOptions() const {
    const bool isExact = line_.settings.numerics == Numerics::Exact;
    return {.exactCapability = isExact ? capability_ : 0};
  }

  void printIr(const ptx::Program& program, ptx::FunctionId entry, const std::string& name) const {
    const auto printIfChosen = [&](std::string_view step, const kernel::Kernel& kernel) {
      if (step_ == step || step_ == kAllSteps)
        fmt::print("// {}, after {}\n{}\n", name, step, kernel::print(kernel));
    };
    passes::buildKernel(program, entry,
                        {.lowering = loweringOptions(),
                         .blockDim = line_.has("block") ? std::optional(block_) : std::nullopt,
                         .afterStep = printIfChosen});
  }

  static void summarize(const kernel::Kernel& kernel, const ptx::Module& module) {
    fmt::print(
        "    symbol {}\n    sm_{}, {} instructions; bytes: {} parameter, {} shared, {} local\n",
        kernel.name, module.architecture(), kernel.origins.size() - 1, kernel.parameterSize,
        kernel.staticSharedSize, kernel.stackSize);
  }

  const CommandLine& line_;
  Dim3 block_;
  NamePattern filter_;
  std::string step_{passes::stepNames().back()};
  Architecture target_ = kHostArchitecture;
  instrument::Tools tools_;
  std::unique_ptr<translator::Translator> translator_;
  unsigned capability_ = 0;
  size_t shown_ = 0;
  bool hasFailed_ = false;
};

}  // namespace

int inspect(Arguments arguments) {
  const auto line = parseCommandLine(inspectSyntax(), arguments);
  if (!line) return EXIT_SUCCESS;
  if (line->operands.size() != 1)
    throw UsageError("inspect takes one file; use `ocelot inspect ./app`");
  if (std::ranges::count_if(std::array{"ptx", "gpu", "ir", "llvm", "asm", "cfg"},
                            [&](const char* view) { return line->has(view); }) > 1)
    throw UsageError("choose one of --ptx, --gpu, --ir, --llvm, --asm and --cfg");
  if (line->has("after") && !line->has("ir")) throw UsageError("--after needs --ir");
  if (line->has("tool") && line->has("ptx"))
    throw UsageError("--ptx shows the program's own PTX; use --gpu to see it with a tool");
  return Inspection(*line).run();
}

}  // namespace ocelot::cli
