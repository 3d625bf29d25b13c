// Compares the engines bit for bit on random kernels. The emulator runs a kernel that has had only
// the required passes, so that a wrong optimisation cannot affect both sides alike.
//
//   OCELOT_TEST_KERNELS=10000 OCELOT_TEST_FIRST_SEED=0 build/tests/random_tests

#include <gtest/gtest.h>

#include <random>

#include "../verified_kernel.h"
#include "emulator/cluster.h"
#include "emulator/executable.h"
#include "emulator/instructions/combined_updates.h"
#include "emulator/texture.h"
#include "environment.h"
#include "generator.h"
#include "host_without_runtime.h"
#include "ocelot/analysis/row_lengths.h"
#include "ocelot/support/error.h"
#include "translator/translator.h"

namespace ocelot::test {
namespace {

const std::vector<uint32_t>& input() {
  static const std::vector<uint32_t> words = [] {
    std::mt19937 random(1);
    std::vector<uint32_t> filled(RandomKernel::kInputSize / sizeof(uint32_t));
    for (uint32_t& word : filled) word = uint32_t(random() >> random() % 32);
    return filled;
  }();
  return words;
}

/// The kernel's one scalar argument.
int numberOf(const RandomKernel& kernel) { return kernel.ptx.size() % 3 == 0 ? 5 : 64; }

/// Stands for the runtime, and has the objects that RandomKernel::Handle names.
class HostWithObjects final : public HostWithoutRuntime {
 public:
  // NOLINTNEXTLINE(readability-non-const-parameter): kernels write to it through a surface
  HostWithObjects(uint8_t* output, uint32_t threads) {
    using enum RandomKernel::Handle;
    using emulator::Texture;
    constexpr uint32_t kSide = 32;
    auto* texels = reinterpret_cast<std::byte*>(const_cast<uint32_t*>(input().data()));
    const Texture image{.format = {emulator::TexelFormat::Kind::Unsigned, 4, 1},
                        .dimensions = 2,
                        .levels = {{texels, {kSide, kSide, 1}, size_t{4} * kSide},
                                   {texels, {kSide / 2, kSide / 2, 1}, size_t{2} * kSide}},
                        .sampler = {.isLinear = true,
                                    .isLinearBetweenLevels = true,
                                    .readsNormalized = true,
                                    .highestLevel = 1}};
    objects_.fill(image);
    objects_[InputSurface].kind = objects_[OutputSurface].kind = Texture::Kind::Surface;
    objects_[OutputSurface].levels = {{reinterpret_cast<std::byte*>(output), {threads, 1, 1}}};
  }

  const emulator::Texture* texture(uint64_t handle) const override { return &objects_.at(handle); }

 private:
  std::array<emulator::Texture, 3> objects_;
};

std::vector<uint8_t> run(const RandomKernel& kernel, const emulator::Executable& executable,
                         emulator::NativeCode* native) {
  // Only stores that start a cache line can stream.
  std::vector<uint8_t> storage(kernel.outputSize + emulator::kCacheLine);
  const std::span output = std::span(storage).subspan(
      -reinterpret_cast<uintptr_t>(storage.data()) % emulator::kCacheLine, kernel.outputSize);
  const emulator::CacheHints hints{uint8_t(kernel.ptx.size() % 5), kernel.ptx.size() % 2 == 0};
  const struct {
    const void* input;
    void* output;
    int number;
  } parameters{input().data(), output.data(), numberOf(kernel)};
  HostWithObjects host(output.data(), uint32_t(kernel.grid.volume() * kernel.block.volume()));
  const auto& reshaping = executable.kernel().reshaping;
  const Dim3 block = executable.kernel().blockDim.value_or(kernel.block);
  const Dim3 grid = reshaping ? reshaping->gridFor(kernel.grid, block) : kernel.grid;
  const emulator::Launch launch{.executable = &executable,
                                .native = native,
                                .host = &host,
                                .grid = grid,
                                .block = block,
                                .parameters = reinterpret_cast<const std::byte*>(&parameters),
                                .originalGrid = kernel.grid,
                                .cacheHints = hints};
  emulator::CombinedUpdates updates;
  emulator::Cluster cluster;
  cluster.attach(launch);
  for (uint64_t index = 0; index < grid.volume(); ++index) {
    cluster.start(grid.pointAt(index), 0, grid.volume() - index - 1);
    while (cluster.run() == emulator::Cluster::Outcome::Suspended) {
    }
    index = grid.volume() - cluster.following() - 1;
  }
  updates.flush();
  return {output.begin(), output.end()};
}

class RandomKernels : public testing::TestWithParam<CpuFeatures> {
 protected:
  void SetUp() override {
#ifdef __x86_64__
    if ((GetParam() == CpuFeatures::Avx512 && !__builtin_cpu_supports("avx512vl")) ||
        (GetParam() == CpuFeatures::Avx2 && !__builtin_cpu_supports("avx2")))
      GTEST_SKIP() << "This CPU lacks the instructions";
#endif
    for (const unsigned lanes : {32U, 16U, 8U, 32U, 1U})
      translators_.push_back(translator::loadTranslator(
          OCELOT_LIBRARIES, {.cpuFeatures = GetParam(), .lanes = lanes}));
  }

  void compareEngines(uint64_t seed, RandomKernel (*generate)(uint64_t) = generateKernel) {
    const RandomKernel kernel = generate(seed);
    SCOPED_TRACE(testing::Message() << "seed " << seed << ", block " << kernel.block.x << ","
                                    << kernel.block.y << "," << kernel.block.z);
    std::vector<std::unique_ptr<ptx::Module>> modules;
    modules.push_back(std::make_unique<ptx::Module>("random.ptx", kernel.ptx));
    const ptx::Program program(std::move(modules));
    const ptx::FunctionId entry = program.kernels().at(0);
    const emulator::Executable reference(
        buildVerifiedKernel(program, entry, {.runsOnlyRequiredPasses = true}));
    passes::Options optimized{.blockDim =
                                  seed % 7 != 0 ? std::optional(kernel.block) : std::nullopt};
    size_t blockCount = 0;
    optimized.afterStep = [&](std::string_view step, const kernel::Kernel& code) {
      kernelsChangedBy[step] +=
          int(std::exchange(blockCount, code.blocks.size()) != code.blocks.size());
    };
    const emulator::Executable executable(buildVerifiedKernel(program, entry, optimized));
    kernelsWithoutSubnormals += int(executable.kernel().readsSubnormalsAsZero);
    // Every third kernel is split as only a large one otherwise is.
    translator::CompileOptions options{.segmentSize = seed % 3 == 0 ? 10 + seed % 100 : 0};
    for (const auto& [reg, place] :
         analysis::findRowLengths(executable.kernel(), executable.loops()))
      if (seed % 2 == 0 && place.size == sizeof(int))
        options.assumptions.values[reg] = numberOf(kernel);
    translator::Translator& translator = *translators_[seed % translators_.size()];
    const Dim3 block = executable.kernel().blockDim.value_or(kernel.block);
    std::unique_ptr<emulator::NativeCode> native;
    ASSERT_NO_THROW(native = translator.compile(executable, block, options)) << kernel.ptx;
    ASSERT_NE(native, nullptr);
    if (generate == generateChainKernel && options.segmentSize == 0 && !hasUnrolled)
      hasUnrolled =
          translator.optimizedIr(executable, block).find(".unrolled") != std::string::npos;

    const std::vector<uint8_t> emulated = run(kernel, reference, nullptr);
    const std::vector<uint8_t> compiled = run(kernel, executable, native.get());
    const auto firstDifference =
        size_t(std::ranges::mismatch(emulated, compiled).in1 - emulated.begin());
    EXPECT_EQ(firstDifference, emulated.size())
        << "The emulator wrote " << +emulated[firstDifference] << ", and compiled code "
        << +compiled[firstDifference] << "\n"
        << kernel.ptx;
    EXPECT_TRUE(run(kernel, executable, nullptr) == emulated) << "The passes changed the result";
  }

  /// By the name of a pass. Only a change in the number of basic blocks counts.
  std::map<std::string_view, int> kernelsChangedBy;
  bool hasUnrolled = false;
  int kernelsWithoutSubnormals = 0;

 private:
  std::vector<std::unique_ptr<translator::Translator>> translators_;
};

TEST_P(RandomKernels, GiveTheSameBitsOnBothEngines) {
  const uint64_t first = fromEnvironment("OCELOT_TEST_FIRST_SEED", 0);
  const uint64_t end = first + fromEnvironment("OCELOT_TEST_KERNELS", 60);
  for (uint64_t seed = first; seed < end; ++seed)
    ASSERT_NO_THROW(compareEngines(seed)) << "seed " << seed;
}

TEST_P(RandomKernels, KeepTheirResultsWhenSpecialised) {
  const uint64_t first = fromEnvironment("OCELOT_TEST_FIRST_SEED", 0);
  const uint64_t end = first + fromEnvironment("OCELOT_TEST_KERNELS", 100);
  for (uint64_t seed = first; seed < end; ++seed)
    ASSERT_NO_THROW(compareEngines(seed, generateIndexKernel)) << "seed " << seed;
  for (const char* pass :
       {"reshape-blocks", "unroll-barrier-loops", "separate-rows", "bypass-clamps"}) {
    RecordProperty(pass, kernelsChangedBy[pass]);
    EXPECT_GT(kernelsChangedBy[pass], 0) << pass;
  }
}

TEST_P(RandomKernels, KeepTheirResultsWhenUnrolled) {
  const uint64_t first = fromEnvironment("OCELOT_TEST_FIRST_SEED", 0);
  const uint64_t end = first + fromEnvironment("OCELOT_TEST_KERNELS", 60);
  for (uint64_t seed = first; seed < end; ++seed)
    ASSERT_NO_THROW(compareEngines(seed, generateChainKernel)) << "seed " << seed;
  EXPECT_TRUE(hasUnrolled);
}

TEST_P(RandomKernels, KeepTheirResultsWhenTheCpuFlushes) {
  const uint64_t first = fromEnvironment("OCELOT_TEST_FIRST_SEED", 0);
  const uint64_t end = first + fromEnvironment("OCELOT_TEST_KERNELS", 150);
  for (uint64_t seed = first; seed < end; ++seed)
    ASSERT_NO_THROW(compareEngines(seed, generateFastMathKernel)) << "seed " << seed;
  RecordProperty("flush-in-hardware", kernelsWithoutSubnormals);
  EXPECT_EQ(kernelsWithoutSubnormals != 0, kHostArchitecture == Architecture::X86);
}

// Each of these has a size cut at a latch, from which a region in segments starts.
TEST_P(RandomKernels, ResumeAtALatchThatIsASizeCut) {
  for (const uint64_t seed : {5166U, 5262U}) compareEngines(seed);
}

// One lane of a slice stores a byte, which LLVM widened to a word with AVX-512.
TEST_P(RandomKernels, StoreASingleLaneAtItsOwnWidth) {
  compareEngines(4001422, generateChainKernel);
}

// LLVM folded a square root into a choice that has a subnormal constant.
TEST_P(RandomKernels, FlushAChosenConstant) { compareEngines(5290141, generateFastMathKernel); }

// Each has wide accesses whose addresses have no common base.
TEST_P(RandomKernels, AccessWidePacketsAnywhere) {
  for (const uint64_t seed : {5283094U, 5304061U, 5312071U}) compareEngines(seed);
}

// Three lanes use a wide product of bits from floats, which LLVM could not compile with AVX-512.
TEST_P(RandomKernels, UseAFewLanesOfAWideProduct) { compareEngines(4000549); }

std::string nameOf(const testing::TestParamInfo<CpuFeatures>& features) {
  return std::array{"native", "avx512", "avx2", "baseline"}[size_t(features.param)];
}

std::vector<CpuFeatures> levels() {
  if (kHostArchitecture == Architecture::Aarch64) return {CpuFeatures::Native};
  return {CpuFeatures::Avx512, CpuFeatures::Avx2, CpuFeatures::Baseline};
}

INSTANTIATE_TEST_SUITE_P(Cpu, RandomKernels, testing::ValuesIn(levels()), nameOf);

}  // namespace
}  // namespace ocelot::test
