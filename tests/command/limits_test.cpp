#include <fmt/core.h>

#include "command.h"

namespace ocelot::test {
namespace {

constexpr std::string_view kStart = ".version 8.0\n.target sm_75\n.address_size 64\n";

/// `{0}` in the pattern counts from 0, and `{1}` from 1.
std::string repeated(std::string_view pattern, size_t count) {
  std::string text;
  for (size_t index = 0; index < count; ++index)
    text += fmt::format(fmt::runtime(pattern), index, index + 1);
  return text;
}

std::string kernelWith(const std::string& body) {
  return ".entry k() {\n.reg .b64 %a;\n" + body + "\nret;\n}\n";
}

Outcome inspectUnderCap(const std::string& contents, int megabytes = 1024) {
  const Scratch scratch;
  return execute({"prlimit", fmt::format("--as={}", uint64_t(megabytes) << 20), OCELOT_COMMAND,
                  "inspect", scratch.write("input", contents)});
}

void expectRefusal(const std::string& ptx, const std::string& message) {
  const Outcome outcome = inspectUnderCap(std::string(kStart) + ptx);
  EXPECT_EQ(outcome.status, 1) << message;
  expectOneMessage(outcome, {message});
}

TEST(Limits, OnNesting) {
  expectRefusal(kernelWith(std::string(1'000'000, '{') + std::string(1'000'000, '}')),
                "scopes are nested too deeply");
  expectRefusal(".global .b32 x = " + std::string(1'000'000, '(') + "1;", "nested too deeply");
  expectRefusal(".global .b32 x = " + std::string(1'000'000, '-') + "1;", "nested too deeply");
  expectRefusal(".func f0() { ret; }\n" + repeated(".func f{1}() {{ call f{0}; ret; }}\n", 10'000) +
                    kernelWith("call f10000;"),
                "500");
}

TEST(Limits, OnNames) {
  expectRefusal(
      kernelWith(".reg .v4 .b32 %v<300000>;" + repeated("ld.v4.b32 %v{0}, [%a];\n", 263'000)),
      "limit of 1048576 registers");
  expectRefusal(repeated(".global .b8 v{0}_<65536>;\n", 10'000), "limit of 262144 variables");
  expectRefusal(kernelWith(repeated(".local .b8 v{0}_<65536>;\n", 10'000)),
                "limit of 262144 variables");
  EXPECT_EQ(inspectUnderCap(std::string(kStart) +
                            kernelWith(".reg .b32 %r<4000000000>; mov.b32 %r3999999999, 1;"))
                .status,
            0);
}

TEST(Limits, OnMemory) {
  expectRefusal(kernelWith(".shared .b8 s[1000000000]; mov.u64 %a, s;"), "shared memory");
  expectRefusal(kernelWith(".local .b8 l[100000000000]; mov.u64 %a, l;"), "local memory");
  expectRefusal(".entry k(.param .b8 p[40000]) { ret; }", "32764 bytes");
  expectRefusal(".global .b8 g[1099511627777];", "too large");
  expectRefusal(".global .b8 g[2][1000000000] = {{1}, {1}};", "limit of 16 MiB");
}

TEST(Limits, OnDecompressedSize) {
  const Scratch scratch;
  execute({"objcopy", "-Obinary", "--only-section=.nv_fatbin", binary("cuda13/kernels.o"),
           scratch / "fatbin"});
  std::string fatbin = contentsOf(scratch / "fatbin");
  ASSERT_EQ(inspectUnderCap(fatbin).status, 0);
  constexpr size_t kSizeField = 56;
  const size_t entry = fatbin.find(std::string_view("\1\0\1\1", 4), 16);
  for (const auto& [size, message] :
       {std::pair(uint64_t{1} << 40, "limit of 1 GiB"), {1 << 30, "impossible size"}}) {
    std::memcpy(&fatbin.at(entry + kSizeField), &size, sizeof size);
    expectOneMessage(inspectUnderCap(fatbin), {message});
  }
}

TEST(Limits, OfTheSystemGiveAMessage) {
  const Outcome outcome = inspectUnderCap(
      std::string(kStart) + repeated(".global .b8 g{0}[2][16000000] = {{{{1}}, {{1}}}};", 100),
      256);
  EXPECT_EQ(outcome.status, 1);
  expectOneMessage(outcome, {"out of memory"});
}

TEST(SavedPtx, ReadsLikeCleanPtx) {
  const Scratch scratch;
  const std::string path = OCELOT_SOURCE_DIR "/tests/command/fixtures/grammar.ptx";
  const std::string clean = contentsOf(path);
  const auto replaced = [&](char old, std::string_view with) {
    std::string text;
    for (const char next : clean) text += next == old ? with : std::string_view(&next, 1);
    return text;
  };
  const auto run = [&](const std::string& file) {
    return ocelot({"run", fixture("scenarios"), "ptx", file}).out;
  };
  const std::string printed = ocelot({"inspect", "--ptx", path}).out;
  ASSERT_NE(printed, "");
  for (const std::string& text :
       {replaced('\n', "\r\n"), "\xEF\xBB\xBF" + clean, replaced('\n', "\t\n\t"),
        "// größer, 更大\n/* \xFF */" + clean, clean + "// no line end"}) {
    const std::string file = scratch.write("mein Kernel é.ptx", text);
    EXPECT_EQ(ocelot({"inspect", "--ptx", file}).out, printed);
    EXPECT_EQ(run(file), run(path));
  }
  std::string utf16 = "\xFF\xFE";
  for (const char next : clean) utf16 += {next, '\0'};
  for (const std::string& text : {utf16, replaced('\n', "\r")})
    EXPECT_EQ(ocelot({"inspect", "--ptx", scratch.write("k.ptx", text)}).out, printed);
}

}  // namespace
}  // namespace ocelot::test
