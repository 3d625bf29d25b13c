#include "translator/jit/code_generator.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/ExecutionEngine/Orc/JITTargetMachineBuilder.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/BuryPointer.h>
#include <llvm/Support/TargetSelect.h>

#include "ocelot/analysis/register_tiles.h"
#include "translator/emit/region.h"
#include "translator/emit/unrolled_block.h"
#include "translator/jit/build_id.h"
#include "translator/jit/hidden_nans.h"
#include "translator/jit/llvm_errors.h"
#include "translator/jit/masked_bit_selects.h"
#include "translator/jit/single_lane_stores.h"
#include "translator/jit/widened_products.h"

namespace ocelot::translator {
namespace {

using llvm::orc::JITTargetMachineBuilder;

/// The code is already vectorised and unrolled, so a short pipeline of clean-up passes is enough.
constexpr std::string_view kPipeline =
    "function(sroa<modify-cfg>,early-cse<memssa>,simplifycfg,instcombine<no-verify-fixpoint>,"
    "simplifycfg,"
    "loop-mssa(licm),early-cse<memssa>,instcombine<no-verify-fixpoint>,adce,simplifycfg,sink),"
    "globaldce";

/// Comes first for an unrolled plan. Inlining copies only the code that a slice's constants leave.
constexpr std::string_view kUnrolling =
    "function(sroa<modify-cfg>,early-cse,simplifycfg),always-inline,"
    "function(sroa<modify-cfg>,sccp,simplifycfg)";

/// Comes last for one. Its slices store to the same shared cells and counters again and again.
constexpr std::string_view kAfterUnrolling = "function(dse,instcombine<no-verify-fixpoint>,adce)";

bool hasX86Feature(const llvm::TargetMachine& machine, std::string_view x86Feature) {
  return machine.getTargetTriple().isX86() &&
         machine.getMCSubtargetInfo()->checkFeatures(fmt::format("+{}", x86Feature));
}

JITTargetMachineBuilder hostMachine() {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  return checked(JITTargetMachineBuilder::detectHost());
}

JITTargetMachineBuilder foreignMachine(Architecture target) {
  llvm::InitializeAllTargetInfos();
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmPrinters();
  return JITTargetMachineBuilder(llvm::Triple(
      target == Architecture::X86 ? "x86_64-unknown-linux-gnu" : "aarch64-unknown-linux-gnu"));
}

JITTargetMachineBuilder machineAtLevel(Architecture target, CpuFeatures level) {
  const bool isHost = target == kHostArchitecture;
  if (level == CpuFeatures::Native && !isHost) level = CpuFeatures::Baseline;
  JITTargetMachineBuilder machine = isHost ? hostMachine() : foreignMachine(target);
  machine.setCodeGenOptLevel(llvm::CodeGenOptLevel::Less);
  machine.setRelocationModel(llvm::Reloc::PIC_);
  machine.setCodeModel(llvm::CodeModel::Small);
  machine.getOptions().AllowFPOpFusion = llvm::FPOpFusion::Strict;
  if (level == CpuFeatures::Native) return machine;
  machine.setFeatures("");
  if (level == CpuFeatures::Baseline)
    return machine.setCPU(target == Architecture::X86 ? "x86-64" : "generic");
  if (target != Architecture::X86)
    throw InputError(
        "for aarch64, --cpu-features (OCELOT_CPU_FEATURES) must be native or baseline");
  return machine.setCPU(level == CpuFeatures::Avx512 ? "x86-64-v4" : "x86-64-v3");
}

/// Gathers are slow on early CPUs with AVX2, and under the microcode that Intel's later ones have
/// against Gather Data Sampling.
JITTargetMachineBuilder machineBuilderFor(Architecture target, CpuFeatures level) {
  constexpr std::array<std::string_view, 13> kWithSlowGathers{
      "bdver4",         "znver1",         "znver2",      "haswell",    "broadwell",
      "skylake",        "skylake-avx512", "cascadelake", "cooperlake", "icelake-client",
      "icelake-server", "tigerlake",      "rocketlake"};
  JITTargetMachineBuilder machine = machineAtLevel(target, level);
  if (target == Architecture::X86)
    machine.getFeatures().AddFeature("fast-gather",
                                     std::ranges::count(kWithSlowGathers, machine.getCPU()) == 0);
  return machine;
}

unsigned vnniBitsOf(const llvm::TargetMachine& machine) {
  if (hasX86Feature(machine, "avx512vnni") && hasX86Feature(machine, "avx512vl")) return 512;
  return hasX86Feature(machine, "avxvnni") ? 256 : 0;
}

TargetFeatures featuresOf(const llvm::TargetMachine& machine) {
  const bool isX86 = machine.getTargetTriple().isX86();
  llvm::SubtargetFeatures forHelpers(machine.getTargetFeatureString());
  // A `vzeroupper` on return would clear the upper halves of the vector registers that a helper has
  // just restored.
  if (isX86) forHelpers.AddFeature("vzeroupper", false);
  return {.hasFusedMultiplyAdd = !isX86 || hasX86Feature(machine, "fma"),
          .hasRounding = !isX86 || hasX86Feature(machine, "sse4.1"),
          .hasHalfConversion = !isX86 || hasX86Feature(machine, "f16c"),
          .hasAvx2 = hasX86Feature(machine, "avx2"),
          .hasAvx512 = hasX86Feature(machine, "avx512vl"),
          .hasFastGather = hasX86Feature(machine, "avx2") && hasX86Feature(machine, "fast-gather"),
          .vnniBits = vnniBitsOf(machine),
          .isAarch64 = !isX86,
          .helperAttributes = forHelpers.getString()};
}

void optimize(llvm::Module& module, llvm::TargetMachine& machine, const RegionPlan& plan) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager sccs;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(&machine);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(sccs);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, sccs, modules);
  llvm::ModulePassManager passes;
  if (plan.isUnrolled()) check(builder.parsePassPipeline(passes, kUnrolling));
  check(builder.parsePassPipeline(passes, kPipeline));
  if (plan.isUnrolled()) check(builder.parsePassPipeline(passes, kAfterUnrolling));
  passes.run(module, modules);
}

/// LLVM's passes from IR to machine code. A kernel with a register tile goes without the machine
/// scheduler, which would undo the order of group-accumulations and spill the sums.
class CodeGenerationPasses final : public llvm::legacy::PassManager {
 public:
  explicit CodeGenerationPasses(const kernel::Kernel& kernel)
      : schedules_(!analysis::hasRegisterTile(kernel)) {}

  void add(llvm::Pass* added) override {
    std::unique_ptr<llvm::Pass> pass(added);
    if (schedules_ || pass->getPassID() != &llvm::MachineSchedulerID)
      PassManager::add(pass.release());
  }

 private:
  bool schedules_;
};

/// Gives each function debug information, so that Emitter::attributeTo can attach locations.
void addLineTable(llvm::ArrayRef<llvm::Function*> functions, llvm::Module& module) {
  module.addModuleFlag(llvm::Module::Warning, "Debug Info Version", llvm::DEBUG_METADATA_VERSION);
  llvm::DIBuilder debug(module);
  llvm::DIFile* file = debug.createFile("origins", "");
  debug.createCompileUnit(llvm::dwarf::DW_LANG_C, file, "ocelot", true, "", 0, "",
                          llvm::DICompileUnit::LineTablesOnly);
  for (llvm::Function* function : functions)
    function->setSubprogram(
        debug.createFunction(file, function->getName(), "", file, 0,
                             debug.createSubroutineType(debug.getOrCreateTypeArray({})), 0,
                             llvm::DINode::FlagZero, llvm::DISubprogram::SPFlagDefinition));
  debug.finalize();
}

/// The optimised LLVM IR of some regions. Each has its own context and target machine, so several
/// threads can compile at once.
struct OptimizedModule {
  enum class Purpose : uint8_t { Running, Listing, PrintingIr };

  OptimizedModule(JITTargetMachineBuilder target, const RegionPlan& plan,
                  std::span<const FunctionKey> keys, Purpose purpose)
      : machine(checked(target.createTargetMachine())), module(plan.kernel().name, context) {
    context.setDiscardValueNames(purpose != Purpose::PrintingIr);
    module.setDataLayout(machine->createDataLayout());
#if LLVM_VERSION_MAJOR >= 21
    module.setTargetTriple(machine->getTargetTriple());
#else
    module.setTargetTriple(machine->getTargetTriple().str());
#endif
    llvm::SmallVector<llvm::Function*> functions;
    for (const FunctionKey key : keys)
      functions.push_back(&declareRegion(module, functionName(plan, key)));
    if (purpose == Purpose::Listing) addLineTable(functions, module);
    const TargetFeatures features = featuresOf(*machine);
    for (const auto [function, key] : llvm::zip_equal(functions, keys)) {
      if (plan.isUnrolled()) {
        emitUnrolledBlock(*function, plan, features);
      } else {
        emitRegion(*function, plan, features, key);
      }
    }
    if (plan.kernel().readsSubnormalsAsZero)
      for (llvm::Function& function : module)
        if (!function.isDeclaration()) function.addFnAttr("denormal-fp-math", "ieee,preserve-sign");
    std::string errors;
    if (llvm::raw_string_ostream stream(errors); llvm::verifyModule(module, &stream))
      throw InternalError("the translator made invalid LLVM IR: " + errors);
    optimize(module, *machine, plan);
    dropHiddenNanChoices(module);
    if (!features.hasAvx512) return;
    fenceMaskedBitSelects(module);
    fenceWidenedProducts(module);
    scalarizeSingleLaneStores(module);
  }

  std::unique_ptr<llvm::TargetMachine> machine;
  llvm::LLVMContext context;
  llvm::Module module;
};

}  // namespace

std::string functionName(const RegionPlan& plan, FunctionKey function) {
  if (plan.isUnrolled()) return plan.kernel().name + ".unrolled";
  return fmt::format("{}.{}.{}", plan.kernel().name, function.isSegment ? "segment" : "region",
                     function.first);
}

CodeGenerator::CodeGenerator(const Settings& settings, Architecture target)
    : machine_(std::make_unique<JITTargetMachineBuilder>(
          machineBuilderFor(target, settings.cpuFeatures))),
      lanes_(hasX86Feature(*checked(machine_->createTargetMachine()), "avx2") ? kWarpSize
                                                                              : kWarpSize / 4) {}

CodeGenerator::~CodeGenerator() = default;

const void* CodeGenerator::addressInLlvm() {
  return reinterpret_cast<const void*>(&llvm::verifyModule);
}

// The features are sorted, because LLVM lists the host's in no fixed order.
std::string CodeGenerator::identity() const {
  std::vector<std::string> features = machine_->getFeatures().getFeatures();
  std::ranges::sort(features);
  return fmt::format("{} {} {} {}", buildIdOf(reinterpret_cast<const void*>(&functionName)),
                     buildIdOf(addressInLlvm()), machine_->getCPU(), llvm::join(features, ","));
}

std::string CodeGenerator::describeMachine() const {
  const TargetFeatures features = featuresOf(*checked(machine_->createTargetMachine()));
  std::string_view vectors = features.isAarch64 ? "NEON" : "SSE";
  if (features.hasAvx2) vectors = features.hasAvx512 ? "AVX-512" : "AVX2";
  return fmt::format("LLVM {} compiles for {} with {}, {} lanes in a vector", LLVM_VERSION_STRING,
                     machine_->getCPU(), vectors, lanes_);
}

std::string CodeGenerator::objectCode(const RegionPlan& plan, std::span<const FunctionKey> keys,
                                      bool withOrigins) const {
  using enum OptimizedModule::Purpose;
  auto optimized =
      std::make_unique<OptimizedModule>(*machine_, plan, keys, withOrigins ? Listing : Running);
  llvm::SmallString<0> object;
  llvm::raw_svector_ostream stream(object);
  auto passes = std::make_unique<CodeGenerationPasses>(plan.kernel());
  llvm::MCContext* context = nullptr;
  if (optimized->machine->addPassesToEmitMC(*passes, context, stream))
    throw InternalError("LLVM cannot make object code for this machine");
  try {
    throwingFatalErrors([&] { passes->run(optimized->module); });
  } catch (const InternalError&) {
    llvm::BuryPointer(std::move(passes));
    llvm::BuryPointer(std::move(optimized));
    throw;
  }
  return object.str().str();
}

std::string CodeGenerator::optimizedIr(const RegionPlan& plan,
                                       std::span<const FunctionKey> keys) const {
  std::string text;
  llvm::raw_string_ostream(text)
      << OptimizedModule(*machine_, plan, keys, OptimizedModule::Purpose::PrintingIr).module;
  return text;
}

}  // namespace ocelot::translator
