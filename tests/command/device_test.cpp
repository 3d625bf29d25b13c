// The device as programs see it: its capability, limits, models and registers, CUDA's environment
// variables, and nvidia-smi.

#include <fmt/core.h>

#include "command.h"
#include "ocelot/support/device_limits.h"
#include "ocelot/support/text.h"

namespace ocelot::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

/// Runs a program of fixtures/device_fixtures.cmake. Any `NAME=VALUE` among the options goes into
/// the environment.
Outcome runOnDevice(const Words& options, const std::string& name, const Words& arguments = {}) {
  Words words{"env"};
  const auto isVariable = [](const std::string& word) { return !word.starts_with('-'); };
  std::ranges::copy_if(options, std::back_inserter(words), isVariable);
  words.insert(words.end(), {OCELOT_COMMAND, "run"});
  std::ranges::remove_copy_if(options, std::back_inserter(words), isVariable);
  words.push_back(fixture("device/" + name));
  words.insert(words.end(), arguments.begin(), arguments.end());
  return execute(words);
}

TEST(Capability, IsOneAtWhichAGpuWouldRunTheSamePtx) {
  for (const auto& [name, expected] : {std::pair{"default", "8.0 runs 75\n"},
                                       {"relocatable", "8.6 runs 86\n"},
                                       {"newest_has_ptx", "9.0 runs 90\n"},
                                       {"oldest_has_ptx", "7.5 runs 75\n"},
                                       {"specific", "8.0 runs 80\n"},
                                       {"only_specific", "9.0 runs 90a\n"}}) {
    EXPECT_EQ(runOnDevice({}, name).out, expected) << name;
    EXPECT_THAT(ocelot({"doctor", fixture(std::string("device/") + name)}).out,
                HasSubstr("sees compute capability " + std::string(expected, 3)));
  }
}

TEST(Capability, FollowsTheProgramsLibrariesButNotNvidias) {
  const Scratch scratch;
  const std::string own = fixture("device/libnewest.so");
  EXPECT_EQ(runOnDevice({}, "default", {"beside", own}).out, "12.0 runs 75\n");
  std::filesystem::copy(own, scratch / "libcurand_kernels.so");
  EXPECT_EQ(runOnDevice({}, "default", {"beside", scratch / "libcurand_kernels.so"}).out,
            "8.0 runs 75\n");
}

TEST(Capability, FollowsTheProgramsObjectFilesButNotNvidiasStaticLibraries) {
  for (const auto& [name, expected] : {std::pair{"with_own", "12.0"}, {"with_curand", "8.0"}}) {
    EXPECT_EQ(runOnDevice({}, name).out, fmt::format("{} runs 75\n", expected));
    EXPECT_THAT(ocelot({"doctor", fixture(std::string("device/") + name)}).out,
                HasSubstr(fmt::format("sees compute capability {}", expected)));
  }
}

TEST(Capability, TellsAStaticLibraryFromOwnCodeThatIsBuiltForEveryGpu) {
  EXPECT_EQ(runOnDevice({}, "only_curand").out, "8.0\n");
  EXPECT_EQ(runOnDevice({}, "all_major_with_curand").out, "12.0\n");
}

TEST(Capability, StaysTheDefaultForFrameworksUnlessOtherCodeNeedsMore) {
  const Scratch scratch;
  std::filesystem::create_directories(scratch / "site-packages/cupy");
  for (const char* file : {"libtorch_cuda.so", "xla_cuda_plugin.so", "site-packages/cupy/cub.so"}) {
    const Words beside{"beside", scratch / file};
    std::filesystem::copy(fixture("device/libnewest.so"), beside[1]);
    const Outcome alone = runOnDevice({}, "default", beside);
    EXPECT_EQ(alone.out + alone.err, "8.0 runs 75\n") << file;
    EXPECT_EQ(runOnDevice({}, "newest_has_ptx", beside).out, "12.0 runs 90\n") << file;
  }
}

TEST(Capability, IsTheDefaultIfNoneSuitsEveryModule) {
  EXPECT_EQ(runOnDevice({}, "oldest_has_ptx", {"beside", fixture("device/libnewest.so")}).out,
            "8.0 runs 75\n");
  const Words asked{"--compute-capability=8.0"};
  EXPECT_EQ(runOnDevice(asked, "newest_has_ptx").out, "8.0 runs 90\n");
  EXPECT_THAT(ocelot({"doctor", asked[0], fixture("device/newest_has_ptx")}).out,
              HasSubstr("would not run the PTX that Ocelot runs"));
}

TEST(Capability, DecidesWhichSpecificTargetsLoad) {
  for (const auto& [capability, target] : {std::pair{"7.5", "80"},
                                           {"8.9", "80"},
                                           {"9.0", "90a"},
                                           {"10.0", "100f"},
                                           {"10.3", "100f"},
                                           {"11.0", "90"},
                                           {"12.0", "90"}})
    EXPECT_EQ(runOnDevice({fmt::format("--compute-capability={}", capability)}, "specific").out,
              fmt::format("{} runs {}\n", capability, target));
  for (const std::string capability : {"8.0", "12.0"}) {
    const Outcome outcome = runOnDevice({"--compute-capability=" + capability}, "only_specific");
    EXPECT_EQ(outcome.out, capability + " runs cudaErrorNoKernelImageForDevice\n");
    expectOneMessage(outcome, {"compute_90a", "--compute-capability 9.0"});
  }
}

TEST(Capability, GivesTheLimitsOfTheProgrammingGuide) {
  for (const auto& [capability, expected] : {std::pair{"6.1", "2048 threads, 48 of 96 KiB\n"},
                                             {"7.5", "1024 threads, 64 of 64 KiB\n"},
                                             {"8.0", "2048 threads, 163 of 164 KiB\n"},
                                             {"8.6", "1536 threads, 99 of 100 KiB\n"},
                                             {"8.7", "1536 threads, 163 of 164 KiB\n"},
                                             {"9.0", "2048 threads, 227 of 228 KiB\n"},
                                             {"11.0", "1536 threads, 227 of 228 KiB\n"},
                                             {"12.0", "1536 threads, 99 of 100 KiB\n"}})
    EXPECT_EQ(
        runOnDevice({fmt::format("--compute-capability={}", capability)}, "queries", {"limits"})
            .out,
        expected);
}

TEST(Capability, GivesTheOccupancyOfNvidiasHeader) {
  for (const CapabilityLimits& known : knownCapabilities()) {
    if (known.computeCapability == 107) continue;  // The header of CUDA 13.0 does not know it
    const std::string option = "--compute-capability=" + capabilityText(known.computeCapability);
    EXPECT_EQ(runOnDevice({option}, "queries", {"occupancy"}).out, "PASS\n") << option;
  }
}

// The multiprocessors, caches and bandwidths are those of NVIDIA's data sheets and white papers.
TEST(DeviceModels, ReportTheirProperties) {
  for (const auto& [model, expected] :
       {std::pair{"t4", "Tesla T4: 7.5, 40 SMs, 4 MiB L2, 320 GB/s"},
        {"a100", "A100-SXM4-80GB: 8.0, 108 SMs, 40 MiB L2, 2039 GB/s"},
        {"a6000", "RTX A6000: 8.6, 84 SMs, 6 MiB L2, 768 GB/s"},
        {"l4", "L4: 8.9, 58 SMs, 48 MiB L2, 300 GB/s"},
        {"h100", "H100 80GB HBM3: 9.0, 132 SMs, 50 MiB L2, 3352 GB/s"},
        {"b200", "B200: 10.0, 148 SMs, 126 MiB L2, 7672 GB/s"},
        {"rtx5090", "GeForce RTX 5090: 12.0, 170 SMs, 96 MiB L2, 1792 GB/s"}})
    EXPECT_EQ(runOnDevice({fmt::format("--device-model={}", model)}, "queries", {"model"}).out,
              fmt::format("Ocelot CPU as {}\n", expected));
  EXPECT_THAT(runOnDevice({"OCELOT_DEVICE_MODEL=t4", "--threads=64"}, "queries", {"model"}).out,
              HasSubstr("40 SMs"));
}

TEST(DeviceModels, WarnOfCodeThatTheGpuCouldNotLoad) {
  const Outcome outcome = runOnDevice({"--device-model=t4"}, "ptx_only");
  EXPECT_EQ(outcome.out, "7.5 runs 80\n");
  expectOneMessage(outcome, {"no code that a real Tesla T4 can load"});
  EXPECT_EQ(runOnDevice({"--device-model=a100"}, "newest_has_ptx").err, "");
}

TEST(DeviceModels, RefuseBadAndContradictoryOptions) {
  for (const auto& [options, words] :
       {std::pair{Words{"--device-model=h101"}, "one of t4, a100, a6000, l4, h100, b200, rtx5090"},
        {{"--device-model=h100", "--compute-capability=8.0"}, "must be 9.0 or unset"},
        {{"--device-model=h100", "--backend=gpu"}, "real GPU"},
        {{"--ptxas=/nowhere/ptxas"}, "a program or `none`"}}) {
    const Outcome outcome = runOnDevice(options, "default");
    EXPECT_EQ(outcome.status, 2);
    expectOneMessage(outcome, {words});
  }
}

class Registers : public testing::Test {
 protected:
  /// What `ptxas -v` says of the kernel `hungry`, such as `96 registers`.
  std::string reportedByPtxas(const std::string& name, const std::string& target) const {
    const std::string ptx =
        scratch.write("kernel.ptx", ocelot({"inspect", "--ptx", fixture("device/" + name)}).out);
    const std::string log =
        execute({OCELOT_PTXAS, "-v", "-arch", target, "-e", "hungry", ptx, "-o", "/dev/null"}).err;
    const size_t start = log.find("Used ") + 5;
    return log.substr(start, log.find_first_of(",\n", start) - start);
  }

  /// Options for a ptxas that leaves a line in the file `calls` each time that it runs.
  Words watchedPtxas() const {
    const std::string script = scratch.write(
        "ptxas",
        fmt::format("#!/bin/sh\necho >>'{}'\nexec '{}' \"$@\"\n", scratch / "calls", OCELOT_PTXAS));
    std::filesystem::permissions(script, std::filesystem::perms::owner_all);
    return {"--ptxas=" + script, "--cache-size=1", "--cache-dir=" + scratch / "cache"};
  }
  size_t ptxasCalls() const { return contentsOf(scratch / "calls").size(); }

  Scratch scratch;
  Words options = watchedPtxas();
};

TEST_F(Registers, ComeFromTheBinaryWhereItRecordsThem) {
  EXPECT_EQ(runOnDevice(options, "default", {"attributes"}).out,
            reportedByPtxas("default", "sm_75") + ", 512 threads, PTX 75, binary 80\n");
  EXPECT_THAT(runOnDevice(options, "relocatable", {"attributes"}).out,
              testing::EndsWith("512 threads, PTX 86, binary 86\n"));
  EXPECT_EQ(ptxasCalls(), 0);
}

TEST_F(Registers, ComeFromPtxasOnceOtherwise) {
  const std::string expected = reportedByPtxas("ptx_only", "sm_80") + ", 512 threads";
  EXPECT_THAT(runOnDevice(options, "ptx_only", {"attributes"}).out, StartsWith(expected));
  EXPECT_THAT(runOnDevice(options, "ptx_only", {"attributes"}).out, StartsWith(expected));
  EXPECT_EQ(ptxasCalls(), 1);
}

TEST_F(Registers, RefuseALaunchThatNoGpuAccepts) {
  for (const char* name : {"default", "ptx_only"}) {
    const Outcome refused = runOnDevice(options, name, {"launch", "hungry", "513"});
    EXPECT_EQ(refused.out, "cudaErrorLaunchOutOfResources\ncudaSuccess\n");
    expectOneMessage(refused, {"`hungry`", "at most 512 threads"});
    EXPECT_EQ(runOnDevice(options, name, {"launch", "hungry", "512"}).out,
              "cudaSuccess\ncudaSuccess\n");
  }
}

TEST_F(Registers, AreNotCountedForAnOrdinaryLaunch) {
  for (const Words& launch : {Words{"launch", "hungry", "256"}, {"launch", "light", "1024"}})
    EXPECT_EQ(runOnDevice(options, "ptx_only", launch).out, "cudaSuccess\ncudaSuccess\n");
  EXPECT_EQ(ptxasCalls(), 0);
}

TEST_F(Registers, ObeyTheProgramsLimit) {
  EXPECT_THAT(runOnDevice(options, "limited_registers", {"attributes"}).out,
              ContainsRegex("^6[0-4] registers, 1024 threads"));
  const std::string ptx = ocelot({"inspect", "--ptx", fixture("device/ptx_only")}).out;
  EXPECT_EQ(runOnDevice(options, "queries", {"limited-registers", ptx}).out, "40 registers\n");
}

TEST_F(Registers, LimitNothingIfTheyAreUnknown) {
  EXPECT_EQ(runOnDevice({"--ptxas=none"}, "ptx_only", {"launch", "hungry", "1024"}).out,
            "cudaSuccess\ncudaSuccess\n");
  const Outcome failing = runOnDevice({"--ptxas=false"}, "ptx_only", {"attributes"});
  EXPECT_THAT(failing.out, StartsWith("32 registers, 1024 threads"));
  expectOneMessage(failing, {"ptxas gave no register count for kernel `hungry`"});

  const auto isUncounted = HasSubstr("no register counts are recorded for 1 module");
  EXPECT_THAT(ocelot({"doctor", "--ptxas=none", fixture("device/ptx_only")}).out, isUncounted);
  EXPECT_THAT(ocelot({"doctor", options[0], fixture("device/ptx_only")}).out, Not(isUncounted));
  EXPECT_THAT(ocelot({"doctor", "--ptxas=none", fixture("device/default")}).out, Not(isUncounted));
}

TEST(MissingPtx, IsExplainedForTheCompilerThatBuiltTheProgram) {
  const std::string program = fixture("device/clang_without_ptx");
  if (!std::filesystem::exists(program)) GTEST_SKIP() << "there is no clang";
  expectOneMessage(ocelot({"run", program}), {"contains no PTX", "--cuda-include-ptx=all"});
  EXPECT_THAT(ocelot({"doctor", program}).out, HasSubstr("--cuda-include-ptx=all"));
}

// The first two lists are the Programming Guide's examples. A device's bus is its index plus 1.
TEST(CudaEnvironment, ChoosesTheVisibleDevices) {
  const Words uuids = linesOf(
      ocelot({"run", "--devices=3", "nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"})
          .out);
  ASSERT_GE(uuids.size(), 3);
  for (const auto& [list, buses] : {std::pair<std::string, std::string>{"2,1", "32"},
                                    {"0,2,-1,1", "13"},
                                    {"1,3,0", "2"},
                                    {" 1, 0,", "21"},
                                    {uuids[2] + "," + uuids[0].substr(0, 12), "31"},
                                    {"", ""},
                                    {"-1", ""},
                                    {"NoDevFiles", ""}}) {
    const Outcome outcome = runOnDevice({"--devices=3"}, "queries", {"visible", list});
    EXPECT_EQ(outcome.out + outcome.err, buses) << list;
  }
  for (const char* list : {"3", "0,0", "GPU-"}) {
    const Outcome outcome = runOnDevice({"--devices=3"}, "queries", {"visible", list});
    EXPECT_EQ(outcome.out, "");
    expectOneMessage(outcome, {"leaves no device visible"});
  }
}

TEST(CudaEnvironment, MakesLaunchesBlock) {
  EXPECT_EQ(runOnDevice({}, "queries", {"blocking"}).out, "PASS\n");
}

TEST(CudaEnvironment, ForbidsPtxWithoutMachineCode) {
  EXPECT_EQ(runOnDevice({"CUDA_DISABLE_PTX_JIT=1"}, "newest_has_ptx").out, "9.0 runs 90\n");
  EXPECT_EQ(runOnDevice({"CUDA_DISABLE_JIT=1"}, "ptx_only").out,
            "8.0 runs cudaErrorJitCompilationDisabled\n");
  EXPECT_EQ(runOnDevice({"CUDA_DISABLE_JIT=1", "CUDA_DISABLE_PTX_JIT=0"}, "ptx_only").out,
            "8.0 runs 80\n");
}

TEST(CudaEnvironment, SetsTheLoadingMode) {
  EXPECT_EQ(runOnDevice({"CUDA_MODULE_LOADING=EAGER"}, "queries", {"loading-mode"}).out, "eager\n");
  EXPECT_EQ(runOnDevice({"CUDA_MODULE_LOADING=LAZY"}, "queries", {"loading-mode"}).out, "lazy\n");
}

TEST(CudaEnvironment, GovernsTheCacheUnlessAnOptionDoes) {
  const Scratch scratch;
  const auto doctorWith = [&](const char* first, const char* second) {
    return execute({"env", "OCELOT_CACHE_DIR=", "OCELOT_CACHE_SIZE=",
                    "CUDA_CACHE_PATH=" + scratch / "jit", first, second, OCELOT_COMMAND, "doctor"})
        .out;
  };
  EXPECT_THAT(doctorWith("CUDA_CACHE_DISABLE=0", "CUDA_CACHE_MAXSIZE=3145728"),
              HasSubstr("up to 3 MB in " + scratch / "jit"));
  EXPECT_THAT(doctorWith("CUDA_CACHE_DISABLE=1", "CUDA_CACHE_MAXSIZE=3145728"),
              ContainsRegex("Cache +off\n"));
  EXPECT_THAT(doctorWith("CUDA_CACHE_DISABLE=1", "OCELOT_CACHE_SIZE=5"), HasSubstr("up to 5 MB"));
}

TEST(CudaEnvironment, NamesAVariableThatIsIgnored) {
  expectOneMessage(runOnDevice({"CUDA_LOG_FILE=stderr"}, "default"), {"CUDA_LOG_FILE"});
}

Outcome nvidiaSmi(Words arguments) {
  arguments.insert(arguments.begin(), {"env", "CUDA_VISIBLE_DEVICES=1", OCELOT_COMMAND, "run",
                                       "--devices=2", "--device-model=h100", "nvidia-smi"});
  return execute(arguments);
}

TEST(NvidiaSmi, ListsEveryDevice) {
  const std::string device =
      R"(: Ocelot CPU as H100 80GB HBM3 \(UUID: GPU-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\))"
      "\n";
  EXPECT_THAT(nvidiaSmi({"-L"}).out, testing::MatchesRegex("GPU 0" + device + "GPU 1" + device));
}

TEST(NvidiaSmi, PrintsATable) {
  const Outcome outcome = nvidiaSmi({});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, ContainsRegex("Driver Version: [0-9.]+ +CUDA Version: 13\\.[0-9] "));
  EXPECT_THAT(outcome.out, ContainsRegex("1  Ocelot CPU as H100[^\n]*00000000:02:00.0"));
  EXPECT_THAT(outcome.out, ContainsRegex(" 0MiB / +81079MiB"));
  for (const std::string& line : linesOf(outcome.out))
    if (line.starts_with('|') || line.starts_with('+')) {
      EXPECT_EQ(line.size(), 91) << line;
    }
}

TEST(NvidiaSmi, AnswersQueries) {
  EXPECT_EQ(nvidiaSmi({"--query-gpu=index,gpu_name,compute_cap,memory.total,power.draw",
                       "--format=csv", "-i", "00000000:02:00.0"})
                .out,
            "index, name, compute_cap, memory.total [MiB], power.draw [W]\n"
            "1, Ocelot CPU as H100 80GB HBM3, 9.0, 81079 MiB, [N/A]\n");
  EXPECT_EQ(
      nvidiaSmi({"--query-gpu", "count,clocks.max.sm", "--format", "csv,noheader,nounits"}).out,
      "2, 1980\n2, 1980\n");
}

TEST(NvidiaSmi, RefusesWhatItDoesNotKnow) {
  for (const auto& [argument, status, words] : {std::tuple{"--query-gpu=colour", 2, "\"colour\""},
                                                {"--format=xml", 2, "\"xml\""},
                                                {"topo", 2, "`topo`"},
                                                {"-i", 2, "needs a value"},
                                                {"--id=2", 6, "No devices"}}) {
    const Outcome outcome = nvidiaSmi({argument});
    EXPECT_EQ(outcome.status, status) << argument;
    EXPECT_THAT(outcome.err, HasSubstr(words));
  }
}

TEST(NvidiaSmi, IsFoundOnlyUnderOcelot) {
  EXPECT_THAT(execute({"env", "-i", OCELOT_COMMAND, "run", "sh", "-c", "nvidia-smi -L | cat"}).out,
              StartsWith("GPU 0: Ocelot CPU (UUID"));
  EXPECT_FALSE(exists(std::filesystem::path(OCELOT_COMMAND).replace_filename("nvidia-smi")));
}

}  // namespace
}  // namespace ocelot::test
