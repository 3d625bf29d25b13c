#include "translator/emit/index_table.h"

#include <llvm/IR/Module.h>

namespace ocelot::translator {
namespace {

llvm::Value* entryOfSlice(Emitter& emitter, std::span<const uint64_t> entries, unsigned bits) {
  const uint64_t step = entries[std::min<size_t>(1, entries.size() - 1)] - entries[0];
  const bool risesEvenly = std::ranges::adjacent_find(entries, [&](uint64_t a, uint64_t b) {
                             return ((b - a - step) & lowBits(bits)) != 0;
                           }) == entries.end();
  llvm::Value* slice = emitter.CreateZExt(emitter.slice, emitter.getInt64Ty());
  llvm::Type* type = emitter.getIntNTy(bits);
  if (risesEvenly)
    return emitter.CreateAdd(emitter.CreateMul(emitter.CreateTrunc(slice, type),
                                               emitter.getIntN(bits, step & lowBits(bits))),
                             emitter.getIntN(bits, entries[0]));
  llvm::Constant* contents = llvm::ConstantDataArray::get(
      emitter.getContext(), llvm::ArrayRef(entries.data(), entries.size()));
  auto* table = new llvm::GlobalVariable(emitter.module(), contents->getType(), true,
                                         llvm::GlobalValue::PrivateLinkage, contents, "indices");
  return emitter.CreateTrunc(
      emitter.loadInvariant(emitter.getInt64Ty(),
                            emitter.CreateGEP(emitter.getInt64Ty(), table, slice)),
      type);
}

}  // namespace

LaneValue emitIndexTable(Emitter& emitter, const Pattern& pattern,
                         std::span<const uint64_t> values) {
  LaneValue result{{pattern}, {}};
  for (unsigned lane = 0; lane < emitter.lanes; lane += pattern.groupSize()) {
    std::vector<uint64_t> entries;
    for (size_t thread = lane; thread < values.size(); thread += emitter.lanes)
      entries.push_back(values[thread]);
    result.main.push_back(entryOfSlice(emitter, entries, pattern.bits()));
  }
  return result;
}

}  // namespace ocelot::translator
