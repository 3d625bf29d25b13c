#include <map>

#include "ocelot/lowering/passes.h"

namespace ocelot::lowering {
namespace {

using namespace kernel;

constexpr uint32_t kNoSlot = ~uint32_t{0};

struct Piece {
  unsigned bits = 0;
  Register home = 0;
};

struct SlotUse {
  uint32_t size = 0;
  bool escapes = false;
  std::map<int64_t, Piece> pieces{};
};

class SlotPromotion {
 public:
  SlotPromotion(Kernel& kernel, std::span<const uint32_t> sizes)
      : kernel_(kernel), slotOf_(kernel.registerBits.size(), kNoSlot) {
    for (const uint32_t size : sizes) uses_.push_back({.size = size});
    for (const Block& block : kernel.blocks)
      for (const Operation& operation : block.operations)
        if (operation.opcode() == Opcode::SlotAddress)
          slotOf_[operation.results[0]] = uint32_t(operation.sources[0].payload);
  }

  void run() {
    for (const Block& block : kernel_.blocks)
      std::ranges::for_each(block.operations, [this](const Operation& each) { survey(each); });
    for (SlotUse& use : uses_) assignHomes(use);
    for (Block& block : kernel_.blocks) {
      std::vector<Operation> rewritten;
      rewritten.reserve(block.operations.size());
      for (Operation& operation : block.operations) rewrite(std::move(operation), rewritten);
      block.operations = std::move(rewritten);
    }
  }

 private:
  SlotUse* slotAt(const Value& address) {
    return address.isConstant || slotOf_[address.reg()] == kNoSlot ? nullptr
                                                                   : &uses_[slotOf_[address.reg()]];
  }

  static bool isAccess(const Operation& operation) {
    return operation.opcode() == Opcode::Ld || operation.opcode() == Opcode::St;
  }

  /// Calls `visit(offset, value)` for each element that is loaded or stored.
  template <class Visitor>
  void forEachElement(const Operation& access, Visitor visit) const {
    int64_t offset = access.offset;
    const auto step = [&](const Value& value) {
      visit(std::exchange(offset, offset + value.bits / 8), value);
    };
    for (const Register result : access.results) step(kernel_.value(result));
    std::ranges::for_each(std::span(access.sources).subspan(1), step);
  }

  void survey(const Operation& operation) {
    for (const Value& source : std::span(operation.sources).subspan(isAccess(operation) ? 1 : 0))
      if (SlotUse* exposed = slotAt(source)) exposed->escapes = true;
    SlotUse* use = isAccess(operation) ? slotAt(operation.sources[0]) : nullptr;
    if (use == nullptr) return;
    forEachElement(operation, [use](int64_t offset, const Value& value) {
      use->escapes |=
          use->pieces.try_emplace(offset, Piece{value.bits}).first->second.bits != value.bits;
    });
  }

  void assignHomes(SlotUse& use) {
    int64_t end = 0;
    for (auto& [offset, piece] : use.pieces) {
      use.escapes |= offset < std::exchange(end, offset + piece.bits / 8);
      piece.home = kernel_.newRegister(piece.bits);
    }
    use.escapes |= end > use.size;  // A checker must see that access
  }

  void rewrite(Operation operation, std::vector<Operation>& rewritten) {
    const bool isAddress = operation.opcode() == Opcode::SlotAddress;
    const SlotUse* use = nullptr;
    if (isAddress) use = &uses_[operation.sources[0].payload];
    if (isAccess(operation)) use = slotAt(operation.sources[0]);
    if (use == nullptr || use->escapes) return rewritten.push_back(std::move(operation));
    if (isAddress) return;
    forEachElement(operation, [&](int64_t offset, const Value& value) {
      const Value home = kernel_.value(use->pieces.at(offset).home);
      const bool isLoad = operation.opcode() == Opcode::Ld;
      rewritten.push_back(
          copyOperation((isLoad ? value : home).reg(), isLoad ? home : value, operation.origin));
    });
  }

  Kernel& kernel_;
  std::vector<uint32_t> slotOf_;
  std::vector<SlotUse> uses_;
};

}  // namespace

void promoteSlots(Kernel& kernel, std::span<const uint32_t> slotSizes) {
  SlotPromotion(kernel, slotSizes).run();
}

}  // namespace ocelot::lowering
