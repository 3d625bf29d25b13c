#include "ocelot/kernel/parser.h"

#include <fmt/core.h>

#include <iomanip>
#include <sstream>

#include "ocelot/kernel/printer.h"
#include "ocelot/support/error.h"
#include "ocelot/support/text.h"

namespace ocelot::kernel {
namespace {

using Words = std::vector<std::string>;

template <class Number = uint32_t>
Number numberIn(std::string_view word) {
  const auto number =
      word.starts_with("0x") ? parseDigits<Number>(word.substr(2), 16) : parseNumber<Number>(word);
  if (!number) throw InputError(fmt::format("expected a number, not `{}`", word));
  return *number;
}

BlockId blockNamed(std::string_view word) {
  if (word == "exit") return kExit;
  if (!word.starts_with('b')) throw InputError(fmt::format("expected a block, not `{}`", word));
  return numberIn(word.substr(1));
}

/// The opcode is the longest prefix that names one: `cvt.pack.sat` is not a `cvt`.
Mnemonic parseMnemonic(std::string_view word) {
  std::string_view name = word;
  std::optional<Opcode> opcode;
  while (!(opcode = ptx::opcodeNamed(name)) && name.find('.') != std::string_view::npos)
    name = name.substr(0, name.rfind('.'));
  if (!opcode || !specOf(*opcode).exists)
    throw InputError(fmt::format("`{}` is not an operation", word));
  Mnemonic mnemonic(*opcode);
  for (const std::string& suffix : split(word.substr(name.size()), ".")) {
    const auto type = ptx::typeNamed(suffix);
    const auto modifier = ptx::modifierNamed(suffix);
    if (!(type ? mnemonic.add(*type) : modifier && mnemonic.add(*modifier)))
      throw InputError(fmt::format("unexpected `.{}` in `{}`", suffix, word));
  }
  return mnemonic;
}

/// Moves the space and the offset of `global [%rd1+4]` into the operation, and leaves the address.
void takeSpaceAndOffset(Words& sources, Operation& access) {
  if (sources.size() < 2 || !sources[1].starts_with('[') || !sources[1].ends_with(']'))
    throw InputError("expected a space and an address, such as `global [%rd1+4]`");
  const auto space = sources[0] == "generic" ? Space::Generic : ptx::spaceNamed(sources[0]);
  if (!space) throw InputError(fmt::format("`{}` is not a space", sources[0]));
  access.space = *space;
  sources.erase(sources.begin());
  std::string& address = sources[0];
  address = address.substr(1, address.size() - 2);
  const size_t sign = address.find_first_of("+-", 1);
  if (sign == std::string::npos) return;
  access.offset = numberIn<int64_t>(address.substr(address[sign] == '+' ? sign + 1 : sign));
  address.resize(sign);
}

class Parser {
 public:
  void parseLine(std::string_view line) {
    if (line.empty() || line.starts_with("//")) return;
    if (kernel_.origins.empty()) return parseName(line);
    if (line.ends_with(':')) return startBlock(line.substr(0, line.size() - 1));
    if (kernel_.blocks.empty()) return parseDeclaration(line);
    if (!isBlockOpen_) throw InputError("expected the label of the next block");
    if (line.starts_with("jump ") || line.starts_with("branch ")) return endBlock(line);
    parseOperation(line);
  }

  Kernel finish() && {
    if (kernel_.blocks.empty() || isBlockOpen_) throw InputError("expected `jump` or `branch`");
    // A number that the text never mentions is a register that nothing uses.
    std::ranges::replace(kernel_.registerBits, uint8_t{0}, uint8_t{32});
    return std::move(kernel_);
  }

 private:
  void parseName(std::string_view line) {
    const uint32_t origin = takeOrigin(line);
    const Words words = split(line, " ");
    if (words.size() != 2 || words[0] != "kernel") throw InputError("expected `kernel NAME`");
    kernel_.name = words[1];
    kernel_.origins.resize(origin + 1);
  }

  void parseDeclaration(std::string_view line) {
    const Words words = split(line, " ");
    const auto is = [&](std::string_view keyword, size_t operands) {
      return words[0] == keyword && words.size() == operands + 1;
    };
    const auto number = [&](size_t index) { return numberIn(words[index]); };
    if (words[0] == "file" && words.size() > 2 && number(1) == kernel_.sourceFiles.size()) {
      std::istringstream(std::string(line.substr(line.find(words[2])))) >>
          std::quoted(kernel_.sourceFiles.emplace_back());
    } else if (is("exact", 1)) {
      kernel_.exactCapability = number(1);
    } else if (is("threads", 3)) {
      kernel_.blockDim = {number(1), number(2), number(3)};
    } else if (is("reshaped-from", 3) || is("transposed-from", 3)) {
      kernel_.reshaping = {{number(1), number(2), number(3)}, words[0] == "transposed-from"};
    } else if (is("parameters", 1)) {
      kernel_.parameterSize = number(1);
    } else if (is("parameter", 2)) {
      kernel_.parameters.push_back({number(1), number(2)});
    } else if (is("shared", 1)) {
      kernel_.staticSharedSize = number(1);
    } else if (is("variable", 3)) {
      kernel_.sharedVariables.push_back({number(1), number(2), words[3]});
    } else if (is("stack", 1)) {
      kernel_.stackSize = number(1);
    } else if (is("dynamic-stack", 0)) {
      kernel_.hasDynamicStack = true;
    } else if (is("subnormals-as-zero", 0)) {
      kernel_.readsSubnormalsAsZero = true;
    } else if (is("frame", 1)) {
      kernel_.frameSize = number(1);
    } else if (is("local", 2)) {
      kernel_.frameSlots.push_back({number(1), number(2)});
    } else if (is("slot", 2) && number(1) == kernel_.slotSizes.size()) {
      kernel_.slotSizes.push_back(number(2));
    } else {
      throw InputError("expected a declaration, or `b0:`");
    }
  }

  void startBlock(std::string_view label) {
    if (std::exchange(isBlockOpen_, true)) throw InputError("expected `jump` or `branch`");
    if (blockNamed(label) != kernel_.blocks.size())
      throw InputError(fmt::format("expected `b{}:`", kernel_.blocks.size()));
    kernel_.blocks.emplace_back();
  }

  void endBlock(std::string_view line) {
    const Words words = split(line, ", ");
    BasicBlock& block = kernel_.blocks.back();
    if (words.size() != (words[0] == "jump" ? 2 : 4))
      throw InputError("expected `jump BLOCK` or `branch PREDICATE, BLOCK, BLOCK`");
    if (words[0] == "branch") {
      block.condition = registerNamed(words[1]);
      block.taken = blockNamed(words[2]);
    }
    block.next = blockNamed(words.back());
    isBlockOpen_ = false;
  }

  void parseOperation(std::string_view line) {
    Operation operation;
    operation.origin = takeOrigin(line);
    if (const size_t equals = line.find('='); equals != std::string_view::npos) {
      for (const std::string& result : split(line.substr(0, equals), ", "))
        operation.results.push_back(registerNamed(result).reg());
      line.remove_prefix(equals + 1);
    }
    Words words = split(line, ", ");
    if (words.empty()) throw InputError("expected an operation");
    operation.mnemonic = parseMnemonic(words[0]);
    words.erase(words.begin());
    if (operation.isAccess()) takeSpaceAndOffset(words, operation);

    const OperandList& list = operation.spec().sources;
    if (!list.accepts(words.size()))
      throw InputError(fmt::format("`{}` cannot have {}", operation.mnemonic.text(),
                                   counted(words.size(), "source")));
    for (size_t index = 0; index < words.size(); ++index) {
      const unsigned bits = operation.widthOf(list.specAt(index, words.size()));
      const auto enumerators = enumeratorsOf(operation.opcode());
      const auto named = std::ranges::find(enumerators, words[index]);
      operation.sources.push_back(named != enumerators.end()
                                      ? Value::constant(named - enumerators.begin(), bits)
                                      : parseValue(words[index], bits));
    }
    kernel_.blocks.back().operations.push_back(std::move(operation));
  }

  /// Removes an origin such as `@80,0:12` from the end of the line. Returns its index, or 0.
  uint32_t takeOrigin(std::string_view& line) {
    const size_t at = line.find('@');
    if (at == std::string_view::npos) return 0;
    Words parts = split(line.substr(at + 1), ",:");
    line = line.substr(0, at);
    Origin origin{.isProbe = !parts.empty() && parts.back() == "probe"};
    if (origin.isProbe) parts.pop_back();
    if (parts.size() != 1 && parts.size() != 3)
      throw InputError("expected an origin, such as `@80` or `@80,0:12`");
    origin.ptxLine = numberIn(parts[0]);
    if (parts.size() == 3) {
      origin.sourceFile = numberIn(parts[1]);
      origin.sourceLine = numberIn(parts[2]);
    }
    kernel_.origins.push_back(origin);
    return uint32_t(kernel_.origins.size() - 1);
  }

  Value parseValue(std::string_view word, unsigned bits) {
    if (word.starts_with('%')) return registerNamed(word);
    if (const size_t colon = word.find(':'); colon != std::string_view::npos) {
      bits = numberIn<uint8_t>(word.substr(colon + 1));
      word = word.substr(0, colon);
    }
    if (bits == 0) throw InputError(fmt::format("`{0}` needs a width, as in `{0}:32`", word));
    return Value::constant(
        word.starts_with('-') ? uint64_t(numberIn<int64_t>(word)) : numberIn<uint64_t>(word), bits);
  }

  Value registerNamed(std::string_view word) {
    constexpr Register kMostRegisters = 1U << 26;
    for (const auto& [prefix, bits] : kRegisterPrefixes) {
      if (!word.starts_with(prefix)) continue;
      const Register reg = numberIn(word.substr(prefix.size()));
      if (reg >= kMostRegisters) break;
      auto& widths = kernel_.registerBits;
      widths.resize(std::max<size_t>(widths.size(), reg + 1));
      if (widths[reg] != 0 && widths[reg] != bits)
        throw InputError(fmt::format("`{}` has another width elsewhere", word));
      widths[reg] = uint8_t(bits);
      return Value::in(reg, bits);
    }
    throw InputError(fmt::format("expected a register, not `{}`", word));
  }

  Kernel kernel_;
  bool isBlockOpen_ = false;
};

}  // namespace

Kernel parse(std::string_view text) {
  size_t lineNumber = 0;
  try {
    Parser parser;
    for (const std::string& line : linesOf(text)) {
      ++lineNumber;
      parser.parseLine(trimmed(line));
    }
    return std::move(parser).finish();
  } catch (const InputError& error) {
    throw InputError(fmt::format("line {} of the kernel IR: {}", lineNumber, error.what()));
  }
}

}  // namespace ocelot::kernel
