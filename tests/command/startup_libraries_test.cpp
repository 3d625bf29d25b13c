// However a program gets one of NVIDIA's libraries, Ocelot's own answers in its place.

#include <cstring>

#include "command.h"
#include "ocelot/binary/elf_file.h"
#include "ocelot/support/text.h"

namespace ocelot::test {
namespace {

using testing::HasSubstr;

std::string ownLibrary(const std::string& name) {
  return std::filesystem::canonical(OCELOT_LIBRARIES) / name;
}

/// The file whose function a program gets if it opens this library.
std::string answererFor(const std::string& library, const std::string& function,
                        Words command = {"run"}) {
  command.insert(command.end(), {binary("startup"), "open", library, function});
  return std::string(trimmed(ocelot(command).out));
}

TEST(OpenedDriver, IsOcelotsByAnyName) {
  for (const char* name : {"libcuda.so", "libcuda.so.1", OCELOT_DRIVER_STUB})
    EXPECT_EQ(answererFor(name, "cuInit"), ownLibrary("libcuda.so.1"));
}

TEST(OpenedDriver, IsNotConfusedWithAPlugIn) {
  const Scratch scratch;
  const std::string plugIn = scratch.write("libcuda.so", contentsOf(binary("cuda13/libstatic.so")));
  EXPECT_EQ(answererFor(plugIn, "check"), plugIn);
}

TEST(OpenedLibrary, IsFoundOrMissedAsWithoutOcelot) {
  // Only the DT_RUNPATH of this program leads to the library.
  EXPECT_EQ(ocelot({"run", binary("open_libraries"), "libstatic.so"}).out, "PASS\n");
  EXPECT_THAT(answererFor("/nowhere/libcublas.so.13", "cublasCreate_v2"),
              HasSubstr("/nowhere/libcublas.so.13: cannot open"));
}

TEST(CxxLibrary, IsNotBroughtIntoACProgram) {
  Words command{"run", binary("c_host"), binary("libplain.so")};
  for (const auto& entry : std::filesystem::directory_iterator(OCELOT_LIBRARIES))
    if (testing::Value(entry.path().filename().string(), testing::ContainsRegex("^lib(cu|nvidia)")))
      command.push_back(entry.path());
  EXPECT_EQ(ocelot(command).out, "PASS\nfree\n");
  // LLVM needs the shared library.
  EXPECT_EQ(ocelot({"run", "--backend=jit", binary("c_host"), binary("libplain.so")}).out,
            "PASS\ntaken\n");
}

TEST(CxxLibrary, IsNotNeededByTheShim) {
  const std::string maps = ocelot({"run", "cat", "/proc/self/maps"}).out;
  EXPECT_THAT(maps, HasSubstr("libocelot-intercept"));
  EXPECT_THAT(maps, testing::Not(testing::ContainsRegex("libstdc|libgcc")));
}

TEST(CxxLibrary, SharesTheProgramsAllocatorWithLlvm) {
  const Outcome outcome =
      ocelot({"run", "--backend=jit", "--cache-size=0", "env",
              "LD_PRELOAD=" + binary("libown_allocator.so"), binary("cuda13/static")});
  EXPECT_EQ(outcome.out + outcome.err, "PASS\n");
}

TEST(StaticLibrary, EndsTheProgramIfItCannotBeReplaced) {
  const Outcome outcome = ocelot({"run", fixture("device/with_cudnn")});
  EXPECT_EQ(outcome.out, "");
  EXPECT_EQ(outcome.status, 1);
  expectOneMessage(outcome, {"NVIDIA's cuDNN", "linked statically", "link to the shared library"});
  EXPECT_THAT(ocelot({"doctor", fixture("device/with_cudnn")}).out,
              HasSubstr("cuDNN cannot be replaced"));
}

Outcome useNccl(const std::string& plugIn) {
  return ocelot({"run", "env", "USE_NCCL=1", binary("open_libraries"), plugIn});
}

TEST(StaticLibrary, IsReplacedInAPlugInWithSymbols) {
  if (!std::filesystem::exists(ownLibrary("libnccl.so.2"))) GTEST_SKIP() << "NCCL was left out";
  const Outcome outcome = useNccl(binary("libholds_nccl.so"));
  EXPECT_EQ(outcome.out + outcome.err, "PASS\n");
}

TEST(StaticLibrary, IsRefusedAtItsFirstCallInAStrippedPlugIn) {
  const Scratch scratch;
  const std::string plugIn = strippedCopy(scratch, binary("libholds_nccl.so"));
  const Outcome unused = ocelot({"run", binary("open_libraries"), plugIn});
  EXPECT_EQ(unused.out + unused.err, "PASS\n");
  const Outcome used = useNccl(plugIn);
  EXPECT_EQ(used.out, "");
  EXPECT_EQ(used.status, 1);
  expectOneMessage(used, {"NVIDIA's NCCL", "stripped", "ends here"});
}

// As in Open3D's library, whose linker has left two there.
TEST(StaticLibrary, IsStrippedDespiteALocalFunctionAmongItsDynamicSymbols) {
  const Scratch scratch;
  std::string contents = contentsOf(strippedCopy(scratch, binary("libholds_nccl.so")));
  const binary::Bytes file = std::as_bytes(std::span(contents));
  const binary::Bytes table = binary::ElfFile(file).section(".dynsym");
  const Elf64_Sym local{0, ELF64_ST_INFO(STB_LOCAL, STT_FUNC), 0, 1, 0, 0};
  std::memcpy(&contents[table.data() - file.data() + sizeof local], &local, sizeof local);
  EXPECT_THAT(ocelot({"doctor", scratch.write("libedited.so", contents)}).out,
              HasSubstr("NCCL cannot be replaced"));
}

class ReplacedCublas : public testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(user("by_name")) || !std::filesystem::exists(own))
      GTEST_SKIP() << "The tests were built without cuBLAS";
  }

  static std::string user(const std::string& name) { return binary("cublas/" + name); }

  std::string own = ownLibrary("libcublas.so.13");
  /// nvcc, CMake and the folder of NVIDIA's libraries.
  Words tools = linesOf(contentsOf(binary("tools")));
  Scratch scratch;
};

TEST_F(ReplacedCublas, AnswersHoweverItIsLinked) {
  for (const char* name : {"by_name", "rpath", "uses_double_13", "uses_double_wheel"}) {
    const Outcome outcome = ocelot({"run", user(name)});
    EXPECT_EQ(outcome.out + outcome.err, "PASS\n") << name;
  }
}

TEST_F(ReplacedCublas, AnswersInAPlugInWithAnRpath) {
  const Outcome outcome =
      ocelot({"run", binary("open_libraries"), user("librpath.so"), user("librpath.so")});
  EXPECT_EQ(outcome.out + outcome.err, "PASS\nPASS\n");
}

TEST_F(ReplacedCublas, AnswersHoweverItIsOpened) {
  for (const std::string& name :
       Words{"libcublas.so", "libcublas.so.13", tools[2] + "/libcublas.so"})
    EXPECT_EQ(answererFor(name, "cublasCreate_v2"), own);
  EXPECT_EQ(answererFor(user("double_wheel/libcublas-0123abcd.so.12"), "cublasCreate_v2"),
            ownLibrary("libcublas.so.12"));
}

TEST_F(ReplacedCublas, RefusesAVersionThatOcelotLacks) {
  const Outcome outcome = ocelot({"run", user("uses_double_11")});
  EXPECT_EQ(outcome.out, "FAIL\n");
  expectOneMessage(outcome, {"cublasCreate_v2 of libcublas.so.11 is not implemented"});
}

TEST_F(ReplacedCublas, AnswersForAStaticCopyWithSymbols) {
  EXPECT_EQ(ocelot({"run", user("static")}).out, "I! cuBLAS (v0) constructor\nPASS\n");
  const Outcome stripped = ocelot({"run", strippedCopy(scratch, user("static"))});
  EXPECT_EQ(stripped.out, "");
  EXPECT_EQ(stripped.status, 1);
  expectOneMessage(stripped, {"NVIDIA's cuBLAS", "linked statically", "stripped"});
}

TEST_F(ReplacedCublas, IsNotLoadedUnlessUsed) {
  const Outcome outcome = ocelot({"run", "env", "LD_DEBUG=files", binary("cuda13/static")});
  EXPECT_THAT(outcome.err, HasSubstr("libocelot-core"));
  EXPECT_THAT(outcome.err, testing::Not(HasSubstr("libcublas")));
}

TEST_F(ReplacedCublas, IsLeftOutOnTheGpuBackEnd) {
  const std::string folder = user("double_13");
  const Words onGpu{"run",           "--backend=gpu", "--cuda-driver",
                    OCELOT_STAND_IN, "env",           "LD_LIBRARY_PATH=" + folder};
  EXPECT_EQ(answererFor("libcublas.so.13", "cublasCreate_v2", onGpu),
            "I! cuBLAS (v0) constructor\n" + folder + "/libcublas.so.13");
}

TEST_F(ReplacedCublas, DoesNotDisturbTheLinker) {
  const Outcome outcome =
      ocelot({"run", tools[0], binary("libbinaries_main.a"), user("librpath.so"), "-Xlinker",
              "--no-as-needed", "-lcublas", "-o", scratch / "app"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

TEST_F(ReplacedCublas, IsKnownToTheDoctor) {
  const Outcome outcome = ocelot({"doctor", user("uses_double_13")});
  EXPECT_EQ(outcome.status, 0) << outcome.out;
  EXPECT_THAT(outcome.out, HasSubstr("libcublas.so.13 is Ocelot's own cuBLAS"));
  EXPECT_THAT(ocelot({"doctor", user("static")}).out, HasSubstr("own cuBLAS answers for the copy"));
  EXPECT_THAT(ocelot({"doctor", user("uses_double_11")}).out,
              HasSubstr("PROBLEM: Ocelot has no replacement for version 11"));
}

}  // namespace
}  // namespace ocelot::test
