#include <cstring>

#include "ptx_text.h"

namespace ocelot::test {
namespace {

/// A program's data segment, with its initial values.
class Data {
 public:
  explicit Data(const ptx::Program& program) : program_(program), bytes_(program.dataSize()) {
    program.initialize({bytes_.data()}, false);
  }

  uint64_t offsetOf(const std::string& name) const {
    return program_.offsetOf(*program_.findVariable(name)).value_or(~0U);
  }
  uint64_t addressOf(const std::string& name) const {
    return reinterpret_cast<uintptr_t>(&bytes_.at(offsetOf(name)));
  }

  uint64_t word(const std::string& name, size_t index = 0) const {
    uint64_t value = 0;
    std::memcpy(&value, &bytes_.at(offsetOf(name) + index * sizeof value), sizeof value);
    return value;
  }

 private:
  const ptx::Program& program_;
  std::vector<std::byte> bytes_;
};

TEST(Linker, PrefersStrongDefinitionsAndKeepsInternalOnesApart) {
  const ptx::Program program = link(
      {".weak .global .u64 shared = 1; .global .u64 own = 2; .visible .global .u64 first = own;",
       ".visible .global .u64 shared = 3; .global .u64 own = 4; .visible .global .u64 second = "
       "own;"});
  const Data data(program);
  EXPECT_EQ(data.word("shared"), 3);
  EXPECT_NE(data.word("first"), data.word("second"));
}

TEST(Linker, FillsInEachKindOfAddress) {
  const ptx::Program program =
      link({".const .u64 padding; .const .u64 c; .extern .global .u64 g;"
            ".global .u64 table[] = {c, generic(c)+4, g}; .global .u8 bytes[8] = {0xFF(g), "
            "0xFF00(g), 0xFF00(0x1234)};",
            ".visible .global .u64 g;"});
  const Data data(program);
  EXPECT_EQ(data.word("table", 0), data.offsetOf("c"));
  EXPECT_EQ(data.word("table", 1), data.addressOf("c") + 4);
  EXPECT_EQ(data.word("table", 2), data.addressOf("g"));
  EXPECT_EQ(data.word("bytes"), 0x120000 | (data.addressOf("g") & 0xFFFF));
}

TEST(Linker, PadsIncompleteRowsOfAnInitialiser) {
  const ptx::Program program = link({".global .u16 rows[2][2] = {{1}, {2, 3}};"});
  EXPECT_EQ(Data(program).word("rows"), 0x0003'0002'0000'0001);
}

TEST(Linker, TakesVprintfWithoutItsResult) {
  const std::string call = kernelWith("{ .param .b64 a; .param .b64 b; call vprintf, (a, b); }");
  EXPECT_NO_THROW(lowerText(".extern .func vprintf(.param .b64 a, .param .b64 b);\n" + call));
  EXPECT_THAT(
      [&] {
        lowerText(".extern .func vprintf(.param .b64 a);\n" +
                  kernelWith("{ .param .b64 a; call vprintf, (a); }"));
      },
      failsWith<InputError>("`vprintf` is declared with the wrong parameters"));
}

TEST(Linker, NamesWhatIsMissing) {
  EXPECT_THAT([] { lowerText(".extern .func absent();\n" + kernelWith("call absent;")); },
              failsWith<UnsupportedError>("call to `absent`"));
  EXPECT_THAT(
      [] {
        lowerText(".extern .global .u32 absent;\n" + kernelWith("ld.global.u32 %r1, [absent];"));
      },
      failsWith<InputError>("`absent` is defined in no PTX module"));
}

}  // namespace
}  // namespace ocelot::test
