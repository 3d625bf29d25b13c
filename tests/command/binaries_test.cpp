// However a program was compiled, linked and loaded, its CUDA calls must reach Ocelot.

#include <cuda_runtime_api.h>
#include <fmt/core.h>

#include <set>
#include <sstream>

#include "command.h"

namespace ocelot::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using namespace std::string_literals;

#define SKIP_WITHOUT(file, what) \
  if (!std::filesystem::exists(file)) GTEST_SKIP() << "The tests were built without " what

void expectPasses(const Outcome& outcome, size_t times = 1) {
  std::string passes;
  while (times-- > 0) passes += "PASS\n";
  EXPECT_EQ(outcome.out, passes);
  EXPECT_EQ(outcome.err, "");
  EXPECT_EQ(outcome.status, 0);
}

class Binaries : public testing::Test {
 protected:
  std::string stripped(const std::string& file, const std::string& how = "--strip-all") const {
    return strippedCopy(scratch, file, how);
  }

  /// An executable copy of the file, with every `from` replaced by `to`.
  std::string edited(const std::string& file, const std::string& from,
                     const std::string& to) const {
    std::string bytes = contentsOf(file);
    EXPECT_NE(bytes.find(from), std::string::npos);
    for (size_t at = 0; (at = bytes.find(from, at)) != std::string::npos; at += to.size())
      bytes.replace(at, from.size(), to);
    const std::string copy = scratch.write("edited", bytes);
    std::filesystem::permissions(copy, std::filesystem::perms::owner_all);
    return copy;
  }

  /// The changes that Ocelot has made to the program's code, as list_jumps.cpp prints them.
  static std::set<std::string> jumpsIn(const Outcome& outcome) {
    std::istringstream lines(outcome.out);
    std::set<std::string> jumps;
    for (std::string line; std::getline(lines, line);)
      if (line.find(' ') != std::string::npos) jumps.insert(line);
    return jumps;
  }

  static Outcome runListingJumps(const std::string& file) {
    return execute(
        {"env", "LD_PRELOAD=" + binary("liblist_jumps.so"), OCELOT_COMMAND, "run", file});
  }

  /// Expects Ocelot to explain why it leaves the file's runtime unpatched, and the program to fail.
  static void expectRefused(const std::string& file, std::initializer_list<std::string> message) {
    Outcome outcome = runListingJumps(file);
    EXPECT_EQ(outcome.out, "FAIL\n");
    // NVIDIA's runtime then calls Ocelot's driver, which prints a second message.
    const size_t second = outcome.err.find('\n') + 1;
    EXPECT_THAT(outcome.err.substr(second), HasSubstr("private interface"));
    outcome.err.resize(second);
    expectOneMessage(outcome, message);
  }

  Scratch scratch;
};

// NOLINTNEXTLINE(misc-multiple-inheritance)
class Toolkit : public Binaries, public testing::WithParamInterface<int> {
 protected:
  void SetUp() override { SKIP_WITHOUT(built("static"), "this version of nvcc"); }

  static std::string built(const std::string& name) {
    return binary(fmt::format("cuda{}/{}", GetParam(), name));
  }

  /// A jump from each function that NVIDIA's runtime exports to Ocelot's function of that name.
  static std::set<std::string> expectedJumpsIn(const std::string& file) {
    const std::string runtime = fmt::format("libcudart.so.{}", GetParam());
    const auto replacements = functionsOf(OCELOT_LIBRARIES "/" + runtime, true);
    const auto originals = functionsOf(file, false);
    std::set<std::string> jumps;
    for (const auto& [name, function] : functionsOf(built("nvidia/" + runtime), true))
      jumps.insert(fmt::format("{} {} {}", originals.at(name).address, runtime,
                               replacements.at(name).address));
    return jumps;
  }
};

TEST_P(Toolkit, StaticRuntimeIsRedirectedExactlyWithOrWithoutSymbols) {
  for (const std::string& file : {built("static"), built("no_pie"), built("collected")}) {
    SCOPED_TRACE(file);
    const std::set<std::string> expected = expectedJumpsIn(file);
    ASSERT_GT(expected.size(), 350);
    EXPECT_EQ(jumpsIn(runListingJumps(file)), expected);
    EXPECT_EQ(jumpsIn(runListingJumps(stripped(file))), expected);
    EXPECT_EQ(jumpsIn(runListingJumps(stripped(file, "--discard-all"))), expected);
  }
}

TEST_P(Toolkit, EveryKindOfLinkRuns) {
  for (const char* name :
       {"static", "no_pie", "collected", "profiled", "address_sanitizer", "shared", "rpath"}) {
    SCOPED_TRACE(name);
    // A program built with -pg writes a file into its working folder.
    for (const std::string& file : {built(name), stripped(built(name))})
      expectPasses(execute({"env", "--chdir", scratch / "", OCELOT_COMMAND, "run", file}));
  }
}

TEST_P(Toolkit, SharedRuntimeNeedsOnlyTheLibraryPath) {
  const std::string path = "LD_LIBRARY_PATH=" OCELOT_LIBRARIES;
  expectPasses(execute({"env", path, built("shared")}));
  // A DT_RPATH overrides LD_LIBRARY_PATH, so EveryKindOfLinkRuns really loads NVIDIA's library.
  EXPECT_EQ(execute({"env", path, built("rpath")}).out, "FAIL\n");
}

TEST_P(Toolkit, LinkedLibraryRuns) {
  expectPasses(ocelot({"run", built("uses_library")}));
  stripped(built("libstatic.so"));
  std::filesystem::copy(built("uses_library"), scratch / "");
  expectPasses(ocelot({"run", scratch / "uses_library"}));
}

TEST_P(Toolkit, OpenedLibraryRunsAndStartsAfreshWhenReopened) {
  for (const std::string& library :
       {built("libstatic.so"), stripped(built("libstatic.so")), built("libshared.so")}) {
    SCOPED_TRACE(library);
    expectPasses(ocelot({"run", binary("open_libraries"), library, library}), 2);
  }
}

TEST_P(Toolkit, StrippedChildProcessRuns) {
  const std::string child = stripped(built("static"));
  expectPasses(ocelot({"run", "sh", "-c", "$0 && $0 | cat", child}), 2);
}

INSTANTIATE_TEST_SUITE_P(Cuda, Toolkit, testing::Values(12, 13), testing::PrintToStringParamName());

TEST_F(Binaries, MayMixBothVersionsInOneProcess) {
  SKIP_WITHOUT(binary("cuda12"), "nvcc 12");
  expectPasses(ocelot({"run", binary("open_libraries"), binary("cuda12/libstatic.so"),
                       binary("cuda13/libstatic.so"), binary("cuda12/libshared.so"),
                       binary("cuda13/libshared.so")}),
               4);
}

TEST_F(Binaries, RunStrippedWhateverTheNvccOptions) {
  for (const char* name :
       {"api/streams-default-stream-per-thread", "everyday/shared_memory-G",
        "everyday/variables-gencode-arch-compute_75-code-compute_75-gencode-arch-compute_90-code-"
        "compute_90",
        "simt/relocatable-rdc-true"}) {
    SCOPED_TRACE(name);
    expectPasses(ocelot({"run", stripped(program(name))}));
  }
}

TEST_F(Binaries, MayComeFromClang) {
  SKIP_WITHOUT(binary("clang"), "clang-22");
  expectPasses(ocelot({"run", binary("clang")}));
  expectPasses(ocelot({"run", stripped(binary("clang"))}));
}

TEST_F(Binaries, NeedNoDeviceCode) {
  const std::string file = binary("host_only");
  const std::string successes = "cudaSuccess\ncudaSuccess\ncudaSuccess\n";
  EXPECT_EQ(ocelot({"run", file}).out, successes);
  EXPECT_EQ(ocelot({"run", stripped(file)}).out, successes);
  EXPECT_EQ(ocelot({"run", stripped(file, "--discard-all")}).out, successes);
}

TEST_F(Binaries, RunCubinsFromNvrtc) {
  SKIP_WITHOUT(binary("nvrtc"), "NVRTC");
  expectPasses(ocelot({"run", binary("nvrtc")}));
  expectPasses(ocelot({"run", binary("open_libraries"), binary("libuses_nvrtc.so")}));
}

TEST_F(Binaries, WithAnUnknownEntryPointGetNotSupported) {
  const std::string newer =
      edited(binary("host_only"), "cudaDeviceSynchronize", "cudaDeviceFutureThing");
  for (const Outcome& outcome : {ocelot({"run", newer}), ocelot({"run", stripped(newer)})}) {
    EXPECT_EQ(outcome.out, "cudaErrorNotSupported\ncudaErrorNotSupported\ncudaErrorNotSupported\n");
    expectOneMessage(outcome, {"cudaDeviceFutureThing is not implemented"});
  }
}

TEST_F(Binaries, OfAnotherMajorVersionAreNotPatched) {
  const auto storeOf = [](int version) {  // mov dword [rdi], version
    return "\xC7\x07" + std::string(reinterpret_cast<const char*>(&version), sizeof version);
  };
  const std::string older =
      edited(binary("cuda13/static"), storeOf(CUDART_VERSION), storeOf(11080));
  expectRefused(older, {"edited", "version 11.8", "12 and 13"});
  expectRefused(stripped(older), {"version 11.8"});
  const Outcome checked = ocelot({"check", "sh", "-c", "$0; $1", older, binary("cuda13/static")});
  EXPECT_EQ(checked.status, 1);
  EXPECT_THAT(checked.err, HasSubstr("edited did not reach Ocelot"));
}

TEST_F(Binaries, ThatAreNotRecognisedAreNotPatched) {
  for (const std::string& name : {"__cudaInitModule"s, "cudaLaunchKernel_ptsz"s, "cudaMemset2D"s}) {
    SCOPED_TRACE(name);
    expectRefused(
        edited(stripped(binary("cuda13/static")), name + '\0', "x" + name.substr(1) + '\0'),
        {"not one that Ocelot recognises", "-cudart shared"});
  }
}

TEST_F(Binaries, WithoutADynamicLoaderAreExplained) {
  expectOneMessage(ocelot({"run", binary("fully_static")}), {"linked with `-static`"});
}

TEST_F(Binaries, WithoutCudaLoadOnlyTheShim) {
  // Ocelot's runtime has the names and strings of NVIDIA's, and must not be mistaken for it.
  for (const char* extra : {"", OCELOT_LIBRARIES "/libcudart.so.13"}) {
    const Outcome outcome =
        execute({"env", "LD_PRELOAD="s + extra, OCELOT_COMMAND, "run", "cat", "/proc/self/maps"});
    EXPECT_EQ(outcome.err, "");
    EXPECT_THAT(outcome.out, HasSubstr("libocelot-intercept"));
    EXPECT_THAT(outcome.out, Not(HasSubstr("libocelot-redirector")));
  }
}

TEST_F(Binaries, ThatLoadCurandAreNotWarned) {
  SKIP_WITHOUT(binary("with_curand"), "cuRAND");
  expectPasses(ocelot({"run", binary("with_curand")}));
}

TEST_F(Binaries, SeeAnotherCapabilityOnlyIfTheyAreCurandOrNvcomp) {
  const std::string other = binary("libprints_capability.so");
  const std::string curand = scratch / "libcurand.so.10";
  const std::string nvcomp = scratch / "libnvcomp.so.5";
  for (const std::string& copy : {curand, nvcomp}) std::filesystem::copy(other, copy);
  EXPECT_EQ(ocelot({"run", "--compute-capability", "8.6", binary("open_libraries"), curand, nvcomp,
                    other})
                .out,
            "99.0 PASS\n7.5 PASS\n8.6 PASS\n");
}

TEST_F(Binaries, ThatLoadSeveralGpuLibrariesGetOneWarning) {
  std::string preload = "LD_PRELOAD=";
  for (const char* name : {"libcutensor.so.2", "libnvinfer-0123abcd.so.10", "libnvinfer.so.8",
                           "libcustatevector.so", "libnppc.so.13"})
    preload += scratch.write(name, contentsOf(binary("cuda13/libshared.so"))) + ":";
  const Outcome outcome =
      ocelot({"run", "sh", "-c", preload + "$LD_PRELOAD $0", binary("cuda13/shared")});
  expectOneMessage(outcome, {"loads cuTENSOR, TensorRT, whose"});
}

TEST_F(Binaries, ThatOpenAGpuLibraryLaterAreNotWarned) {
  const std::string library =
      scratch.write("libcutensor.so.2", contentsOf(binary("cuda13/libshared.so")));
  expectPasses(ocelot({"run", binary("open_libraries"), library}));
}

}  // namespace
}  // namespace ocelot::test
