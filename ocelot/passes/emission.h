#pragma once

#include "ocelot/kernel/kernel.h"

namespace ocelot::passes {

/// Appends operations with new result registers to a list.
class Emission {
 public:
  Emission(kernel::Kernel& kernel, std::vector<kernel::Operation>& operations, uint32_t origin = 0)
      : kernel_(kernel), operations_(operations), origin_(origin) {}

  /// The result has the width of the mnemonic's type, or is a predicate for `setp`.
  kernel::Value compute(const ptx::Mnemonic& mnemonic, kernel::Values sources) {
    const kernel::Register result = kernel_.newRegister(
        mnemonic.opcode() == ptx::Opcode::Setp ? 1 : kernel::registerBitsFor(mnemonic.type()));
    operations_.push_back({.mnemonic = mnemonic,
                           .results = {result},
                           .sources = std::move(sources),
                           .origin = origin_});
    return kernel_.value(result);
  }

  kernel::Value read(kernel::Input input) {
    return compute({ptx::Opcode::ReadSpecial, kernel::plainType(kernel::kInputBits[size_t(input)])},
                   {kernel::Value::constant(uint64_t(input), 32)});
  }

  kernel::Value times(const kernel::Value& a, const kernel::Value& b) {
    return compute({ptx::Opcode::Mul, kernel::plainType(a.bits), {ptx::Modifier::Lo}}, {a, b});
  }
  kernel::Value times(const kernel::Value& a, uint64_t factor) {
    return times(a, kernel::Value::constant(factor, a.bits));
  }

  /// As unsigned integers.
  kernel::Value compare(ptx::Modifier comparison, const kernel::Value& a, const kernel::Value& b) {
    return compute({ptx::Opcode::Setp, kernel::plainType(a.bits), {comparison}}, {a, b});
  }

 private:
  kernel::Kernel& kernel_;
  std::vector<kernel::Operation>& operations_;
  uint32_t origin_;
};

}  // namespace ocelot::passes
