#pragma once

// What a PTX instruction is likely to cost once ptxas has compiled it. This is a model, made from
// the Programming Guide's throughputs and the PTX manual's descriptions; no machine code was read
// for it.
//
//     mov, cvta, ld.param       nothing, since they vanish or become operands
//     fma.rn.f32                one instruction of the float unit
//     add.s64                   two of the integer unit, less what folds into an address
//     div.rn.f32                one of the special-function unit, and eight of the float unit

#include "instrument/estimate/gpu_rates.h"
#include "instrument/inject/site_index.h"

namespace ocelot::instrument {

struct InstructionCost {
  /// The machine instructions for each Unit. For tensor cores it is their cycles.
  std::array<double, kUnitCount> work{};
  double issues = 0;
  double latency = 0;  ///< Until the result is ready, less the time in global memory

  double operator[](Unit unit) const { return work[size_t(unit)]; }
};

/// `tensorCoreOperations` are those of an average issue, as they were counted.
InstructionCost costOf(const Site& site, double tensorCoreOperations, const GpuRates& gpu);

}  // namespace ocelot::instrument
