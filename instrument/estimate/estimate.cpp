#include "instrument/estimate/estimate.h"

#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "instrument/estimate/cache_model.h"
#include "instrument/estimate/warp_latency.h"
#include "instrument/inject/sampling.h"

namespace ocelot::instrument {
namespace {

// The constants that were fitted to measured times.
constexpr double kNormExponent = 3;
constexpr double kDramEfficiency = 0.9;
constexpr double kL2Efficiency = 0.8;
constexpr double kLaunchNanoseconds = 3000;
constexpr double kCyclesToStartBlock = 100;
constexpr double kCyclesToDispatchBlock = 1.5;
constexpr double kLoadStoreEfficiency = 0.9;
constexpr double kWavefrontsPerAtomicConflict = 2;

/// A quantity for each site.
using BySite = std::vector<double>;

double sumOf(const BySite& values) { return std::accumulate(values.begin(), values.end(), 0.0); }

/// The cycles for which something that could bound the kernel is busy.
struct Bound {
  std::string_view counter;
  BySite cycles;
};

class Estimator {
 public:
  Estimator(const GpuRates& gpu, const InstrumentedKernel& kernel, const LaunchResources& resources,
            const AccessTrace& trace, Measurement& measurement)
      : gpu_(gpu),
        index_(kernel.siteIndex),
        launch_(resources),
        measurement_(measurement),
        scale_(double(resources.blocks) /
               double(sampledBlockCount(resources.blocks, kernel.blockStride))),
        blocksInBusiest_(std::ceil(double(resources.blocks) / gpu.model.multiprocessors)),
        resident_(std::min<double>(resources.residentBlocks, blocksInBusiest_)),
        issues_(counted("basic_block_issues")) {
    const BySite operations = counted("tensor_core_operations");
    for (const Site& site : index_.sites) {
      const size_t id = index_.idOf(site);
      issues_[id] = issues_[index_.basicBlockStarts[site.basicBlock]];
      costs_.push_back(costOf(site, issues_[id] != 0 ? operations[id] / issues_[id] : 0, gpu));
    }
    modelCaches(trace);
    addSpills();
  }

  void report() {
    reportTraffic();
    const std::array bounds{Bound{"estimated_dram_ns", dramCycles()},
                            Bound{"estimated_l2_ns", l2Cycles()},
                            Bound{"estimated_shared_ns", sharedCycles()},
                            Bound{"estimated_arithmetic_ns", arithmeticCycles()},
                            Bound{"estimated_tensor_ns", cyclesOfUnit(Unit::Tensor)},
                            Bound{"estimated_latency_ns", latencyCycles()}};
    const double dispatch = kCyclesToDispatchBlock * double(launch_.blocks);
    double powers = std::pow(dispatch, kNormExponent);
    for (const Bound& bound : bounds) powers += std::pow(sumOf(bound.cycles), kNormExponent);
    const double total = std::pow(powers, 1 / kNormExponent) / gpu_.cyclesPerNanosecond();
    BySite shares(issues_.size());
    for (const auto& [counter, cycles] : bounds) {
      add(counter, sumOf(cycles) / gpu_.cyclesPerNanosecond());
      const double weight = total * std::pow(sumOf(cycles), kNormExponent - 1) / powers;
      for (size_t site = 0; site < shares.size(); ++site) shares[site] += weight * cycles[site];
    }
    addBySite("estimated_time_ns", shares);
    add("estimated_time_ns", total - sumOf(shares) + kLaunchNanoseconds);
    add("estimated_launch_ns", dispatch / gpu_.cyclesPerNanosecond() + kLaunchNanoseconds);
  }

 private:
  /// A counter, scaled up if only some thread blocks had probes.
  BySite counted(std::string_view counter) const {
    BySite values;
    for (const uint64_t sum : measurement_.sumsBySite(counter))
      values.push_back(scale_ * double(sum));
    return values;
  }

  template <class Value>
  BySite forEachSite(Value valueAt) const {
    BySite values(issues_.size());
    for (size_t site = 0; site < values.size(); ++site) values[site] = valueAt(site);
    return values;
  }

  void add(std::string_view counter, double value) {
    measurement_.add({counter, std::nullopt, uint64_t(std::llround(std::max(value, 0.0)))});
  }

  /// Rounds the running sum, so that many small values are not lost.
  void addBySite(std::string_view counter, const BySite& values) {
    double sum = 0;
    for (uint32_t site = 0; site < values.size(); ++site) {
      const auto before = std::llround(sum);
      sum += values[site];
      if (std::llround(sum) > before)
        measurement_.add({counter, site, uint64_t(std::llround(sum) - before)});
    }
  }

  /// The share of all multiprocessors' work that falls to the one with the most thread blocks.
  double shareOfBusiest() const { return blocksInBusiest_ / double(launch_.blocks); }

  double l1Bytes() const {
    const double shared = resident_ * (launch_.sharedBytes + gpu_.limits.reservedSharedPerBlock());
    return gpu_.unifiedCacheBytes() - std::min<double>(shared, gpu_.limits.sharedPerMultiprocessor);
  }

  /// The trace gives each site's traffic for a request, and the counters give the requests.
  void modelCaches(const AccessTrace& trace) {
    const BySite fetches = counted("texture_requests");
    const BySite texels = counted("texture_sectors");
    const BySite loads = counted("global_load_requests");
    const BySite stores = counted("global_store_requests");
    const BySite atomics = counted("global_atomic_requests");
    const BySite requests = forEachSite(
        [&](size_t site) { return fetches[site] + loads[site] + stores[site] + atomics[site]; });
    const BySite sectors = counted("global_sectors");
    const BySite ideal = counted("global_ideal_sectors");
    const unsigned multiprocessors = gpu_.model.multiprocessors;
    const std::vector<Traffic> sampled =
        replay(trace,
               {multiprocessors, uint64_t(resident_) * multiprocessors, launch_.blocks, l1Bytes(),
                gpu_.model.l2CacheSize * tracedShare(trace, sumOf(requests))},
               requests.size());
    traffic_.resize(requests.size());
    for (size_t site = 0; site < requests.size(); ++site) {
      const bool wasCutOff = trace.isCutShort() && sampled[site].requests == 0 && loads[site] != 0;
      const Traffic sample =
          wasCutOff ? trafficOfSimilarLoads(site, sampled, loads, sectors) : sampled[site];
      if (sample.requests != 0) {
        traffic_[site].add(sample, requests[site] / sample.requests);
      } else {
        traffic_[site] =
            streamingTraffic(requests[site], sectors[site] + texels[site],
                             ideal[site] + texels[site], loads[site] + fetches[site] != 0);
      }
      if (requests[site] != 0)
        costs_[site].latency = (traffic_[site].latency + traffic_[site].lines) / requests[site];
    }
  }

  /// A trace that was cut short touches only that share of the memory, so L2 must shrink with it.
  double tracedShare(const AccessTrace& trace, double requests) const {
    if (!trace.isCutShort()) return 1;
    double traced = 0;
    for (const auto& accesses : trace.warps())
      traced += double(std::ranges::count_if(accesses, &AccessTrace::LineAccess::endsRequest));
    return std::min(1.0,
                    traced * double(launch_.blocks) / double(trace.sampledBlocks()) / requests);
  }

  /// A trace may end in the middle of an unrolled loop. The later copies of a load then behave like
  /// the earlier ones, which are those with about as many requests and sectors.
  static Traffic trafficOfSimilarLoads(size_t site, const std::vector<Traffic>& sampled,
                                       const BySite& loads, const BySite& sectors) {
    Traffic pooled;
    for (size_t other = 0; other < site; ++other) {
      const auto isNear = [&](const BySite& counts) {
        return std::abs(counts[other] - counts[site]) <= counts[site] / 4;
      };
      if (isNear(loads) && isNear(sectors)) pooled.add(sampled[other], 1);
    }
    return pooled;
  }

  /// Any other site that the sample did not reach is taken to move each of its bytes through DRAM
  /// once.
  static Traffic streamingTraffic(double requests, double sectors, double ideal, bool isLoad) {
    return {.requests = requests,
            .lines = std::max(requests, sectors * kSectorBytes / kLineBytes),
            .l1Sectors = isLoad ? sectors : 0,
            .l2Sectors = sectors,
            .l2Hits = isLoad ? sectors - ideal : sectors,
            .dramReads = isLoad ? ideal : 0,
            .dramWrites = isLoad ? 0 : ideal,
            .latency = requests * latency::kDram};
  }

  /// Spills are taken to be spread evenly over the code. They and local arrays stay in L1 as far as
  /// those of all resident threads fit there.
  void addSpills() {
    const double spillsPerInstruction = launch_.spillBytes / 4.0 / double(issues_.size());
    const double threads = resident_ * launch_.threadsPerBlock;
    const double footprint = threads * (launch_.localBytes + launch_.spillBytes / 2.0);
    const double missRate = std::max(0.0, 1 - l1Bytes() / std::max(footprint, 1.0));
    const double dramRate = std::max(
        0.0, 1 - gpu_.model.l2CacheSize / std::max(footprint * gpu_.model.multiprocessors, 1.0));
    const BySite localBytes = counted("local_bytes");
    for (size_t site = 0; site < costs_.size(); ++site) {
      costs_[site].work[size_t(Unit::LoadStore)] += spillsPerInstruction;
      costs_[site].issues += spillsPerInstruction;
      const double lines = issues_[site] * spillsPerInstruction + localBytes[site] / kLineBytes;
      const double sectors = lines * kLineBytes / kSectorBytes;
      traffic_[site].add({.lines = lines,
                          .l2Sectors = sectors * missRate,
                          .l2Hits = sectors * missRate * (1 - dramRate),
                          .dramReads = sectors * missRate * dramRate},
                         1);
      if (localBytes[site] != 0) costs_[site].latency += missRate * latency::kL2;
    }
  }

  void reportTraffic() {
    const auto report = [&](std::string_view counter, double Traffic::* member, double unit) {
      addBySite(counter, forEachSite([&](size_t site) { return traffic_[site].*member * unit; }));
    };
    report("l1_sectors", &Traffic::l1Sectors, 1);
    report("l1_hits", &Traffic::l1Hits, 1);
    report("l2_sectors", &Traffic::l2Sectors, 1);
    report("l2_hits", &Traffic::l2Hits, 1);
    report("dram_read_bytes", &Traffic::dramReads, kSectorBytes);
    report("dram_write_bytes", &Traffic::dramWrites, kSectorBytes);
  }

  BySite dramCycles() const {
    const double bytesPerCycle =
        kDramEfficiency * gpu_.model.dramBytesPerSecond() / (1e6 * gpu_.model.clockMegahertz);
    return forEachSite([&](size_t site) {
      return (traffic_[site].dramReads + traffic_[site].dramWrites) * kSectorBytes / bytesPerCycle;
    });
  }

  /// A multiprocessor moves at most two sectors in a cycle, which limits a small grid.
  BySite l2Cycles() const {
    const double cyclesPerSector =
        std::max(kSectorBytes / (kL2Efficiency * gpu_.model.l2BytesPerClock), shareOfBusiest() / 2);
    return forEachSite([&](size_t site) {
      return traffic_[site].l2Sectors * cyclesPerSector + traffic_[site].atomicPasses;
    });
  }

  /// Shared memory and L1 are one array behind one pipeline.
  BySite sharedCycles() {
    const BySite requests = counted("shared_requests");
    const BySite conflicts = counted("shared_bank_conflicts");
    const BySite wide = counted("wide_shared_wavefronts");
    const BySite contention = counted("atomic_conflicts");
    return forEachSite([&](size_t site) {
      const Traffic& global = traffic_[site];
      double wavefronts = requests[site] + conflicts[site] + wide[site];
      if (requests[site] != 0) {
        wavefronts += kWavefrontsPerAtomicConflict * contention[site];
        costs_[site].latency += 2 * (wavefronts / requests[site] - 1);
      }
      wavefronts += global.lines + (global.l1Sectors - global.l1Hits) * kSectorBytes / kLineBytes;
      const double instructions =
          issues_[site] * costs_[site][Unit::LoadStore] * gpu_.cyclesFor(Unit::LoadStore);
      return shareOfBusiest() *
             std::max(wavefronts * gpu_.cyclesPerWavefront(), instructions / kLoadStoreEfficiency);
    });
  }

  BySite cyclesOfUnit(Unit unit) const {
    return forEachSite([&](size_t site) {
      return shareOfBusiest() * issues_[site] * costs_[site][unit] * gpu_.cyclesFor(unit);
    });
  }

  /// The busiest of the schedulers and the units.
  BySite arithmeticCycles() const {
    const BySite replays = counted("constant_replays");
    BySite busiest = forEachSite([&](size_t site) {
      return shareOfBusiest() * (issues_[site] * costs_[site].issues + replays[site]) / kSchedulers;
    });
    for (const Unit unit : {Unit::Float, Unit::Integer, Unit::Double, Unit::Special})
      if (BySite cycles = cyclesOfUnit(unit); sumOf(cycles) > sumOf(busiest))
        busiest = std::move(cycles);
    return busiest;
  }

  /// How often each basic block lies on a thread block's critical path. One that only some warps
  /// run still holds up all, as often as they meet at the next barrier or at the end.
  BySite criticalExecutions() const {
    BySite executions(issues_.size());
    double meetings = 1;
    for (size_t site = issues_.size(); site-- > 0;) {
      const double inBlock = issues_[site] / double(launch_.blocks);
      if (overlap(index_.sites[site].traits.classes, Class::Barrier) && inBlock != 0)
        meetings = inBlock / launch_.warpsPerBlock();
      executions[site] = std::max(inBlock / launch_.warpsPerBlock(), std::min(inBlock, meetings));
    }
    return executions;
  }

  /// A multiprocessor's thread blocks follow each other in as many waves as it takes, and the
  /// launch lasts at least as long as its longest thread block.
  BySite latencyCycles() const {
    const BySite cycles = warpCyclesOf(index_, costs_, gpu_);
    const BySite executions = criticalExecutions();
    const double waves = std::max(std::ceil(blocksInBusiest_ / resident_),
                                  measurement_.imbalanceOf("block_instructions"));
    return forEachSite([&](size_t site) {
      return waves * (cycles[site] * executions[site] + (site == 0 ? kCyclesToStartBlock : 0));
    });
  }

  const GpuRates& gpu_;
  const SiteIndex& index_;
  const LaunchResources& launch_;
  Measurement& measurement_;
  double scale_;
  double blocksInBusiest_;
  double resident_;  ///< Thread blocks that the busiest multiprocessor holds at once
  BySite issues_;
  std::vector<InstructionCost> costs_;
  std::vector<Traffic> traffic_;
};

std::string_view limitOnOccupancy(const GpuRates& gpu, const LaunchResources& launch) {
  const unsigned blocks = launch.residentBlocks;
  if (blocks == gpu.limits.blocksByThreads(launch.threadsPerBlock)) return "block size";
  return blocks == gpu.limits.blocksByRegisters(launch.registers, launch.threadsPerBlock)
             ? "registers"
             : "shared memory";
}

}  // namespace

LaunchEstimate::LaunchEstimate(const DeviceModel& device, const InstrumentedKernel& kernel,
                               const LaunchResources& resources)
    : gpu_(device),
      kernel_(kernel),
      resources_(resources),
      trace_(resources.blocks, kernel.blockStride, resources.warpsPerBlock(),
             uint64_t{resources.residentBlocks} * device.multiprocessors) {}

void LaunchEstimate::addTo(Measurement& measurement, Json& record) const {
  Estimator(gpu_, kernel_, resources_, trace_, measurement).report();
  const double threads = double(resources_.residentBlocks) * resources_.warpsPerBlock() * kWarpSize;
  record["resources"] = {{"registers", resources_.registers},
                         {"spill_bytes", resources_.spillBytes},
                         {"shared_bytes", resources_.sharedBytes},
                         {"local_bytes", resources_.localBytes},
                         {"occupancy", threads / gpu_.limits.threadsPerMultiprocessor},
                         {"occupancy_limit", limitOnOccupancy(gpu_, resources_)}};
}

Json describe(const DeviceModel& device) {
  return {{"name", device.product},
          {"multiprocessors", device.multiprocessors},
          {"peak_flops", GpuRates(device).peakFlopsPerSecond()},
          {"peak_tensor_flops",
           1e6 * device.tensorFlopsPerClock * device.multiprocessors * device.clockMegahertz},
          {"dram_bytes_per_s", device.dramBytesPerSecond()}};
}

}  // namespace ocelot::instrument
