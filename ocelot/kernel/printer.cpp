#include "ocelot/kernel/printer.h"

#include <fmt/format.h>

#include <iomanip>
#include <sstream>

namespace ocelot::kernel {
namespace {

std::string registerName(const Value& reg) {
  for (const auto& [prefix, bits] : kRegisterPrefixes)
    if (bits == reg.bits) return fmt::format("{}{}", prefix, reg.reg());
  return fmt::format("%?{}", reg.reg());
}

std::string constantText(const Value& constant) {
  constexpr int64_t kLargestDecimal = 0xFFFF;
  const int64_t value = extend(constant.payload, constant.bits, constant.bits >= 32);
  return -kLargestDecimal <= value && value <= kLargestDecimal
             ? fmt::format("{}", value)
             : fmt::format("{:#x}", constant.payload);
}

/// Copes with malformed operations, since the verifier's messages show them.
std::string sourceText(const Operation& operation, size_t index) {
  const Value& source = operation.sources[index];
  if (!source.isConstant) return registerName(source);
  const auto enumerators = enumeratorsOf(operation.opcode());
  if (index == 0 && source.payload < enumerators.size())
    return std::string(enumerators[source.payload]);
  const OperandList& list = operation.spec().sources;
  const size_t total = operation.sources.size();
  const bool isWidthImplied =
      list.accepts(total) && operation.widthOf(list.specAt(index, total)) == source.bits;
  return constantText(source) + (isWidthImplied ? "" : fmt::format(":{}", source.bits));
}

std::string originText(const Origin& origin) {
  std::string text = fmt::format("@{}", origin.ptxLine);
  if (origin.sourceLine != 0) text += fmt::format(",{}:{}", origin.sourceFile, origin.sourceLine);
  return origin.isProbe ? text + ",probe" : text;
}

void printHeading(const Kernel& kernel, std::ostream& out) {
  out << "kernel " << kernel.name;
  if (kernel.origins[0].ptxLine != 0) out << ' ' << originText(kernel.origins[0]);
  out << '\n';
  const auto printNumber = [&out](std::string_view name, uint32_t number) {
    if (number != 0) out << fmt::format("  {} {}\n", name, number);
  };
  printNumber("exact", kernel.exactCapability);
  const auto printSize = [&out](std::string_view name, Dim3 size) {
    out << fmt::format("  {} {} {} {}\n", name, size.x, size.y, size.z);
  };
  if (kernel.blockDim) printSize("threads", *kernel.blockDim);
  if (const auto& reshaping = kernel.reshaping)
    printSize(reshaping->swapsXAndY ? "transposed-from" : "reshaped-from",
              reshaping->originalBlock);
  for (const std::string& file : kernel.sourceFiles)
    out << "  file " << &file - kernel.sourceFiles.data() << ' ' << std::quoted(file) << '\n';
  printNumber("parameters", kernel.parameterSize);
  for (const auto& [offset, size] : kernel.parameters)
    out << fmt::format("  parameter {} {}\n", offset, size);
  printNumber("shared", kernel.staticSharedSize);
  for (const auto& [offset, size, name] : kernel.sharedVariables)
    out << fmt::format("  variable {} {} {}\n", offset, size, name);
  printNumber("stack", kernel.stackSize);
  if (kernel.hasDynamicStack) out << "  dynamic-stack\n";
  if (kernel.readsSubnormalsAsZero) out << "  subnormals-as-zero\n";
  printNumber("frame", kernel.frameSize);
  for (const Extent& slot : kernel.frameSlots)
    out << fmt::format("  local {} {}\n", slot.offset, slot.size);
  for (const uint32_t& size : kernel.slotSizes)
    out << fmt::format("  slot {} {}\n", &size - kernel.slotSizes.data(), size);
}

void printBlock(const Kernel& kernel, const BasicBlock& block, std::ostream& out) {
  for (const Operation& operation : block.operations) {
    out << "  " << print(kernel, operation);
    if (operation.origin != 0) out << "  " << originText(kernel.origins[operation.origin]);
    out << '\n';
  }
  if (block.isBranch()) {
    out << fmt::format("  branch {}, {}, {}\n", registerName(block.condition),
                       blockName(block.taken), blockName(block.next));
  } else {
    out << "  jump " << blockName(block.next) << '\n';
  }
}

}  // namespace

std::string blockName(BlockId block) { return block == kExit ? "exit" : fmt::format("b{}", block); }

std::string print(const Kernel& kernel, const Operation& operation) {
  std::string text;
  for (const Register result : operation.results)
    text += (text.empty() ? "" : ", ") + registerName(kernel.value(result));
  text += (text.empty() ? "" : " = ") + operation.mnemonic.text();
  for (size_t index = 0; index < operation.sources.size(); ++index) {
    const std::string source = sourceText(operation, index);
    if (index == 0 && operation.isAccess()) {
      const std::string offset = operation.offset != 0 ? fmt::format("{:+}", operation.offset) : "";
      text += fmt::format(" {} [{}{}]", spelling(operation.space), source, offset);
    } else {
      text += (index == 0 ? " " : ", ") + source;
    }
  }
  return text;
}

std::string print(const Kernel& kernel) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  printHeading(kernel, out);
  for (BlockId id = 0; id < kernel.blocks.size(); ++id) {
    out << blockName(id) << ":\n";
    printBlock(kernel, kernel.blocks[id], out);
  }
  return std::move(out).str();
}

}  // namespace ocelot::kernel
