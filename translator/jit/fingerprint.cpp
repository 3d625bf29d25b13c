#include "translator/jit/fingerprint.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>

namespace ocelot::translator {
namespace {

class Hasher {
 public:
  template <class... Items>
  void add(const Items&... items) {
    (addOne(items), ...);
  }

  std::string finish() {
    return llvm::toHex(llvm::BLAKE3::hash(llvm::arrayRefFromStringRef(bytes_)), true);
  }

 private:
  template <class T>
    requires std::is_integral_v<T> || std::is_enum_v<T>
  void addOne(T number) {
    bytes_.append(reinterpret_cast<const char*>(&number), sizeof number);
  }

  template <std::ranges::sized_range Range>
  void addOne(const Range& range) {
    addOne(range.size());
    for (const auto& item : range) addOne(item);
  }

  // The structured bindings fail to compile when a structure gains a field, so none is forgotten.
  void addOne(const kernel::Value& value) {
    const auto& [payload, bits, isConstant] = value;
    add(payload, bits, isConstant);
  }

  void addOne(const kernel::Operation& operation) {
    const auto& [mnemonic, results, sources, offset, space, origin] = operation;
    add(mnemonic.opcode(), mnemonic.types(), mnemonic.modifiers(), results, sources, offset, space);
  }

  void addOne(const kernel::BasicBlock& block) {
    const auto& [operations, condition, taken, next] = block;
    add(operations, condition, taken, next);
  }

  void addOne(const FunctionKey& function) {
    const auto& [first, isSegment] = function;
    add(first, isSegment);
  }

  std::string bytes_;
};

}  // namespace

std::string fingerprintOf(const RegionPlan& plan) {
  const kernel::Kernel& kernel = plan.kernel();
  Hasher hasher;
  hasher.add(kernel.name, kernel.blocks, kernel.registerBits, kernel.stackSize, plan.blockDim().x,
             plan.blockDim().y, plan.blockDim().z, plan.threadsPerSlice(),
             plan.assumptions().hasLongGrid, plan.isUnrolled(), plan.interleavesThreadBlocks(),
             kernel.readsSubnormalsAsZero);
  for (const auto& [reg, value] : plan.assumptions().values) hasher.add(reg, value);
  for (const Segment& segment : plan.segments().all()) hasher.add(segment.first, segment.end);
  return hasher.finish();
}

std::string fingerprintOf(std::string_view planFingerprint, std::span<const FunctionKey> functions,
                          std::string_view generatorIdentity) {
  Hasher hasher;
  hasher.add(planFingerprint, functions, generatorIdentity);
  return hasher.finish();
}

}  // namespace ocelot::translator
