#include "translator/listing/disassembler.h"

#include <Zydis/Zydis.h>
#include <llvm-c/Disassembler.h>
#include <llvm/Support/TargetSelect.h>

#include <algorithm>
#include <array>
#include <memory>
#include <mutex>

#include "ocelot/support/error.h"

namespace ocelot::translator {
namespace {

[[noreturn]] void failToDecode() { throw InternalError("generated code can be disassembled"); }

DecodedInstruction decodeX86(std::string_view code, uint64_t offset) {
  code.remove_prefix(offset);
  ZydisDisassembledInstruction decoded;
  if (!ZYAN_SUCCESS(ZydisDisassembleIntel(ZYDIS_MACHINE_MODE_LONG_64, offset, code.data(),
                                          code.size(), &decoded)))
    failToDecode();
  const ZydisDecodedInstruction& info = decoded.info;
  const bool isCallOrGather = info.mnemonic == ZYDIS_MNEMONIC_CALL ||
                              info.meta.category == ZYDIS_CATEGORY_AVX2GATHER ||
                              info.meta.category == ZYDIS_CATEGORY_GATHER;
  ZyanU64 target = 0;
  if (decoded.operands[0].type != ZYDIS_OPERAND_TYPE_IMMEDIATE ||
      !ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(&info, decoded.operands, offset, &target)))
    return {info.length, decoded.text, std::nullopt, isCallOrGather};
  return {info.length, ZydisMnemonicGetString(info.mnemonic), target, isCallOrGather};
}

DecodedInstruction decodeAarch64(LLVMDisasmContextRef context, std::string_view code,
                                 uint64_t offset) {
  code.remove_prefix(offset);
  std::array<char, 256> printed{};
  const size_t size =
      LLVMDisasmInstruction(context, reinterpret_cast<uint8_t*>(const_cast<char*>(code.data())),
                            code.size(), offset, printed.data(), printed.size());
  if (size == 0) failToDecode();
  std::string text = printed.data();
  std::ranges::replace(text, '\t', ' ');
  text.erase(0, text.find_first_not_of(' '));

  const std::string mnemonic = text.substr(0, text.find(' '));
  const bool isCallOrGather = mnemonic == "bl" || mnemonic == "blr";
  constexpr std::array kBranches{"b", "bl", "cbz", "cbnz", "tbz", "tbnz"};
  if (!mnemonic.starts_with("b.") && std::ranges::count(kBranches, mnemonic) == 0)
    return {size, text, std::nullopt, isCallOrGather};
  // The last operand is the distance, as in `cbz w8, #-12`.
  const size_t last = text.rfind(" #");
  return {size, text.substr(0, last), offset + std::stoll(text.substr(last + 2), nullptr, 0),
          isCallOrGather};
}

}  // namespace

Disassembler disassemblerFor(Architecture architecture) {
  if (architecture == Architecture::X86) return decodeX86;
  static std::once_flag once;
  std::call_once(once, llvm::InitializeAllDisassemblers);
  const std::shared_ptr<void> context(
      LLVMCreateDisasmCPUFeatures("aarch64-linux-gnu", "", "+all", nullptr, 0, nullptr, nullptr),
      LLVMDisasmDispose);
  if (!context) throw UnsupportedError("this LLVM cannot disassemble aarch64 code; use --llvm");
  return [context](std::string_view code, uint64_t offset) {
    return decodeAarch64(context.get(), code, offset);
  };
}

}  // namespace ocelot::translator
