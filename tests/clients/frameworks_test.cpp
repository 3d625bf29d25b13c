// What Ocelot does for PyTorch, JAX and their like, tested without them.

#include <fmt/core.h>

#include "../command/command.h"

namespace ocelot::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

Outcome launchStubKernel(const std::string& name) {
  return ocelot({"run", "--compute-capability=8.0", OCELOT_TEST_DIR "/clients/stub_kernels", name});
}

TEST(DriverVersion, IsThatOfItsToolkitForWarpAlone) {
  EXPECT_EQ(ocelot({"run", OCELOT_TEST_DIR "/clients/driver_versions"}).out, "13090 1\n");
}

TEST(StubKernels, AreRefused) {
  for (const std::string name : {"removed", "complaining"}) {
    const Outcome outcome = launchStubKernel(name);
    EXPECT_EQ(outcome.out, "cudaErrorNoKernelImageForDevice 0\n");
    expectOneMessage(outcome, {name, "only in machine code for capability 8.0", "sm_90"});
  }
}

TEST(StubKernels, AreToldFromKernelsThatDoLittle) {
  EXPECT_EQ(launchStubKernel("empty").out, "cudaSuccess 0\n");
  EXPECT_EQ(launchStubKernel("printing").out, "hello 1\ncudaSuccess 0\n");
}

TEST(StubKernels, OfPyTorchGiveWayToTheirEquivalents) {
  const Outcome outcome = launchStubKernel("vectorized");
  EXPECT_EQ(outcome.out + outcome.err, "cudaSuccess 7\n");
}

TEST(DeviceFile, ExistsForStatAlone) {
  if (fs::exists("/dev/nvidiactl")) GTEST_SKIP() << "This machine has a GPU";
  EXPECT_EQ(ocelot({"run", "test", "-c", "/dev/nvidiactl"}).status, 0);
  EXPECT_EQ(ocelot({"run", "test", "-e", "/dev/nvidiactl2"}).status, 1);
  EXPECT_EQ(ocelot({"run", "cat", "/dev/nvidiactl"}).status, 1);
}

TEST(ClientDefaults, YieldToTheUserAndHideNoBugFromTheChecker) {
  EXPECT_THAT(ocelot({"run", "printenv", "XLA_FLAGS"}).out, HasSubstr("autotune_level=0"));
  EXPECT_EQ(execute({"env", "XLA_FLAGS=", OCELOT_COMMAND, "run", "printenv", "XLA_FLAGS"}).out,
            "\n");
  EXPECT_EQ(ocelot({"run", "printenv", "GGML_CUDA_DISABLE_FUSION"}).out, "1\n");
  EXPECT_EQ(ocelot({"check", "printenv", "GGML_CUDA_DISABLE_FUSION"}).out, "");
}

TEST(Torchrun, FindsADeviceForEachRank) {
  const auto deviceCountWith = [](Words words) {
    words.insert(words.begin(), {"env", "LOCAL_WORLD_SIZE=3"});
    words.insert(words.end(), {OCELOT_COMMAND, "run", "nvidia-smi", "-L"});
    return std::ranges::count(execute(words).out, '\n');
  };
  EXPECT_EQ(deviceCountWith({}), 1);
  EXPECT_EQ(deviceCountWith({"TORCHELASTIC_RUN_ID=job"}), 3);
  EXPECT_EQ(deviceCountWith({"TORCHELASTIC_RUN_ID=job", "OCELOT_DEVICES=2"}), 2);
}

class PythonEnvironment : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(execute({"python3", "-m", "venv", "--without-pip", folder}).status, 0);
    packages = execute({folder + "/bin/python", "-c",
                        "import site; print(site.getsitepackages()[0], end='')"})
                   .out;
  }

  /// Returns the path of the copy.
  std::string install(const std::string& file, const std::string& name) const {
    const fs::path copy = packages / name;
    fs::create_directories(copy.parent_path());
    fs::copy(file, copy);
    return copy;
  }

  Scratch scratch;
  std::string folder = scratch / "environment";
  fs::path packages;
};

TEST_F(PythonEnvironment, IsExaminedByItsFolderOrItsInterpreter) {
  EXPECT_THAT(ocelot({"doctor", folder}).out, HasSubstr("PROBLEM: no package of"));
  install(fixture("libapi.so"), "good/kernels.so");
  install(fixture("without_ptx"), "nvidia/libcublas.so.13");
  fs::create_directories(packages / "triton");
  for (const std::string& name : {folder, folder + "/bin/python3"}) {
    const Outcome outcome = ocelot({"doctor", name});
    EXPECT_EQ(outcome.status, 0) << outcome.out;
    EXPECT_THAT(outcome.out, HasSubstr("good/kernels.so can run"));
    EXPECT_THAT(outcome.out, HasSubstr("triton compiles its kernels at run time"));
  }
}

TEST_F(PythonEnvironment, WithoutPtxIsToldOfBuildsThatWork) {
  for (const auto& [name, advice] : {std::pair("torch/lib/libtorch_cuda.so", "'pytorch=2.10"),
                                     std::pair("other/kernels.so", "--no-binary")}) {
    install(fixture("without_ptx"), name);
    const Outcome outcome = ocelot({"doctor", folder});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out, testing::ContainsRegex(name + std::string("[^\n]*") + advice));
  }
}

TEST(Doctor, SamplesTheKernelsOfALargeLibraryByTheirInstructions) {
  const Scratch scratch;
  std::string text = ".version 8.0\n.target sm_80\n.address_size 64\n";
  const auto addKernel = [&](const std::string& name, const std::string& body) {
    text += fmt::format(".visible .entry {}()\n{{\n.reg .b32 %r;\n{}ret;\n}}\n", name, body);
  };
  std::string additions;
  for (int count = 0; count < 300; ++count) additions += "\tadd.s32 \t%r, %r, 1;\n";
  for (int count = 0; count < 1000; ++count) addKernel(fmt::format("k{}", count), additions);
  addKernel("rare", "\tadd.unheard_of.s32 %r, %r, 1;\n");
  const std::string library = scratch / "large.fatbin";
  ASSERT_EQ(execute({OCELOT_TOOLKIT "/fatbinary", "--create=" + library, "--compress=false",
                     "--image3=kind=ptx,sm=80,file=" + scratch.write("large.ptx", text)})
                .status,
            0);
  ASSERT_EQ(
      execute({"objcopy", "--add-section", ".nv_fatbin=" + library, "/bin/true", scratch / "large"})
          .status,
      0);
  const Outcome outcome = ocelot({"doctor", scratch / "large"});
  EXPECT_THAT(outcome.out, HasSubstr("1001 kernels in its PTX. Of 2 that use all their "
                                     "instructions between them, 1 can run"));
  EXPECT_THAT(outcome.out, HasSubstr("PROBLEM: `rare`"));
}

}  // namespace
}  // namespace ocelot::test
