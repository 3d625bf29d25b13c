// `cp.async.bulk`, `cp.reduce.async.bulk` and `st.bulk`. Each is complete as soon as it is issued.

#include <fmt/core.h>

#include "emulator/instructions/cluster/delivery.h"
#include "emulator/instructions/cluster/reduction.h"
#include "emulator/instructions/handlers.h"
#include "emulator/observer.h"

namespace ocelot::emulator {
namespace {

/// The alignment of a bulk copy's addresses, and the unit of its size.
constexpr unsigned kBulkUnit = 16;

void requireSizeInUnits(const Issue& issue, unsigned lane, uint64_t size, unsigned unit) {
  if (size % unit != 0)
    issue.fail(KernelFault::Kind::IllegalInstruction, lane,
               fmt::format("the size of `{}` is {}, which is not a multiple of {}",
                           spelling(issue.operation().opcode()), size, unit));
}

/// One lane's copy or reduction.
class BulkCopy {
 public:
  BulkCopy(const Issue& issue, unsigned lane)
      : issue_(issue),
        operation_(issue.operation()),
        lane_(lane),
        source_(issue.pointer(OperandName::SourceAddress, lane)),
        size_(uint32_t(issue.read(OperandName::Size, lane))),
        byteMask_(uint32_t(operation_.has(Modifier::CpMask) ? issue.read(OperandName::Mask, lane)
                                                            : kAllBytes)) {
    if (!operation_.has(Modifier::IgnoreOob)) return;
    const auto counts = uint32_t(issue.read(OperandName::Mask, lane));
    ignoredAtStart_ = counts & 0xFFFF;
    ignoredAtEnd_ = counts >> 16;
  }

  void perform() const {
    requireSizeInUnits(issue_, lane_, size_, kBulkUnit);
    if (const uint32_t ignored = std::max(ignoredAtStart_, ignoredAtEnd_); ignored >= kBulkUnit)
      issue_.fail(
          KernelFault::Kind::IllegalInstruction, lane_,
          fmt::format("`.ignore_oob` can ignore up to 15 bytes at each end, not {}", ignored));
    if (operation_.mnemonic.spaceOfOperand(1) == ptx::Space::Shared) {
      locateOwnShared(issue_, lane_, source_, size_, kBulkUnit, "the source");
    } else {
      requireGlobal(source_, "the source");
    }
    if (operation_.has(Modifier::BulkGroup)) {
      std::byte* target = issue_.pointer(OperandName::Address, lane_);
      requireGlobal(target, "the destination");
      return moveTo(target, nullptr);
    }
    deliver(issue_, lane_, {size_, kBulkUnit, size_},
            [this](const SharedPlace& target, const void* mbarrier) {
              moveTo(target.host(), mbarrier);
            });
  }

 private:
  static constexpr uint32_t kAllBytes = 0xFFFF;

  void requireGlobal(const void* address, std::string_view what) const {
    if (reinterpret_cast<uintptr_t>(address) % kBulkUnit != 0)
      issue_.fail(KernelFault::Kind::IllegalAddress, lane_,
                  fmt::format("{} is at {}, which is not a multiple of 16", what, address));
    if (issue_.isInCluster(address))
      issue_.fail(KernelFault::Kind::IllegalAddress, lane_,
                  fmt::format("{} must be in global memory, not in shared or local memory", what));
  }

  /// Calls `visit(offset, size)` for the bytes that `.cp_mask` or `.ignore_oob` lets through.
  template <class Visitor>
  void forEachPart(Visitor visit) const {
    if (size_ <= ignoredAtStart_ + ignoredAtEnd_) return;
    if (byteMask_ == kAllBytes)
      return visit(ignoredAtStart_, size_ - ignoredAtStart_ - ignoredAtEnd_);
    for (uint32_t unit = 0; unit < size_; unit += kBulkUnit)
      for (const unsigned byte : SetBits(byteMask_)) visit(unit + byte, 1);
  }

  void moveTo(std::byte* target, const void* mbarrier) const {
    using enum AsyncRange::Use;
    const bool reduces = operation_.opcode() == Opcode::CpReduceBulk;
    if (isObserved(issue_)) {
      std::vector<AsyncRange> ranges;
      forEachPart([&](uint32_t offset, uint32_t size) {
        ranges.push_back({Read, source_ + offset, size});
        ranges.push_back({reduces ? Reduce : Write, target + offset, size});
      });
      if (!announce(issue_, {AsyncKind::BulkCopy, lane_, ranges, {}, mbarrier})) return;
    }
    if (reduces)
      return Reduction(operation_.mnemonic, operation_.type())
          .apply(issue_, target, source_, size_);
    forEachPart([&](uint32_t offset, uint32_t size) {
      std::memmove(target + offset, source_ + offset, size);
    });
  }

  const Issue& issue_;
  const Operation& operation_;
  unsigned lane_;
  const std::byte* source_;
  uint32_t size_;
  uint32_t byteMask_;
  uint32_t ignoredAtStart_ = 0;
  uint32_t ignoredAtEnd_ = 0;
};

void copyInBulk(const Issue& issue) {
  for (const unsigned lane : issue.activeLanes()) BulkCopy(issue, lane).perform();
}

void zeroInBulk(const Issue& issue) {
  constexpr unsigned kUnit = 8;
  for (const unsigned lane : issue.activeLanes()) {
    const uint64_t size = issue.read(OperandName::Size, lane);
    requireSizeInUnits(issue, lane, size, kUnit);
    const SharedPlace target = locateOwnShared(
        issue, lane, issue.pointer(OperandName::Address, lane), size, kUnit, "the destination");
    std::memset(target.host(), 0, size);
  }
}

}  // namespace

Handler bulkCopyHandler(const Operation& operation) {
  switch (operation.opcode()) {
  case Opcode::CpAsyncBulk:
  case Opcode::CpReduceBulk: return copyInBulk;
  case Opcode::StBulk: return zeroInBulk;
  default: return nullptr;
  }
}

}  // namespace ocelot::emulator
