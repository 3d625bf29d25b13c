// `tex` and `tld4`. Each step runs for the whole warp, so that formats and modes are looked at once
// for 32 lanes, and the loops between those decisions vectorise.

#include "emulator/approximations.h"
#include "emulator/instructions/handlers.h"
#include "emulator/instructions/textures/footprint.h"
#include "emulator/instructions/textures/interior.h"

namespace ocelot::emulator {
namespace {

/// A warp's fetch usually moves through the image as far from one thread block or iteration to the
/// next as it did the time before. The hardware's prefetcher cannot follow that across rows.
void prefetchAhead(const Issue& issue, const Corners& corners) {
  constexpr uint32_t kStepsAhead = 2;
  constexpr unsigned kLanesPerPrefetch = 3;
  thread_local std::array<uint32_t, 1024> lastOffsets;  // A collision only wastes prefetches
  const uintptr_t number = reinterpret_cast<uintptr_t>(issue.instruction) / sizeof(Instruction);
  const AlignedLanes<uint32_t>& offsets = corners.offsets[0];
  uint32_t& last = lastOffsets[(number * kMaxBlockWarps + issue.warp) % lastOffsets.size()];
  const uint32_t distance = kStepsAhead * (offsets[0] - std::exchange(last, offsets[0]));
  for (unsigned lane = 0; lane < kWarpSize; lane += kLanesPerPrefetch)
    __builtin_prefetch(corners.start + uint32_t(offsets[lane] + distance), 0, 2);
}

void sample(const Issue& issue, const Lookup& lookup, const Image& image, Texels& texels) {
  const bool isLinear = lookup.texture().sampler.isLinear && lookup.canFilter();
  if (Corners corners; findInteriorCorners(lookup, image, isLinear, corners)) {
    prefetchAhead(issue, corners);
    return lookup.read(corners, texels);
  }
  if (isLinear) return Footprint(lookup, image, Footprint::Extent::Box).filter(texels);
  Footprint(lookup, image, Footprint::Extent::Nearest).read(0, texels);
}

/// The level at which a step of one pixel covers at most one texel.
void findLevelsFromGradients(const Lookup& lookup, Lanes<float>& levels) {
  const Image& finest = lookup.texture().levels[0];
  Lanes<float> longestSquared{};
  for (const unsigned which : {0U, 1U}) {
    std::array<Lanes<float>, 3> gradient;
    lookup.findGradient(which, gradient);
    Lanes<float> squared{};
    for (unsigned axis = 0; axis < lookup.dimensions(); ++axis) {
      const float scale = lookup.isNormalized() ? float(finest.size[axis]) : 1;
      for (unsigned lane = 0; lane < kWarpSize; ++lane)
        squared[lane] += (gradient[axis][lane] * scale) * (gradient[axis][lane] * scale);
    }
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      longestSquared[lane] = std::max(longestSquared[lane], squared[lane]);
  }
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    levels[lane] = approximate::log2(longestSquared[lane]) / 2;
}

/// Clamps the value, treating NaN as zero.
float clampNumber(float value, float lowest, float highest) {
  return std::min(std::max(std::isnan(value) ? 0 : value, lowest), highest);
}

/// The level that each lane samples, and how much of the next coarser one is mixed in.
void chooseLevels(const Issue& issue, const Lookup& lookup, Indices& levels,
                  Weights& weightsOfNext) {
  Lanes<float> wanted;
  if (issue.operation().has(Modifier::Grad)) {
    findLevelsFromGradients(lookup, wanted);
  } else {
    std::copy_n(issue.source<float>(OperandName::LevelOfDetail), kWarpSize, wanted.begin());
  }
  const Sampler sampler = lookup.texture().sampler;
  const auto coarsest = float(lookup.texture().levels.size() - 1);
  for (float& level : wanted)
    level = clampNumber(
        clampNumber(level + sampler.levelBias, sampler.lowestLevel, sampler.highestLevel), 0,
        coarsest);
  if (!sampler.isLinearBetweenLevels || !lookup.canFilter())
    for (float& level : wanted) level = std::floor(level + 0.5F);
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const FilterPosition place = FilterPosition::at(wanted[lane]);
    levels[lane] = place.first;
    weightsOfNext[lane] = place.weightOfNext;
  }
}

/// Mixes in the next coarser level. Where that has no weight it has no effect, even if it is NaN.
void mixLevels(const Weights& weightsOfNext, const Channel& next, Channel& texels) {
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const float weight = weightsOfNext[lane];
    const float mixed = (1 - weight) * asFloat(texels[lane]) + weight * asFloat(next[lane]);
    texels[lane] = weight == 0 ? texels[lane] : asBits(mixed);
  }
}

constexpr Channel kMissingChannel{};

void writeChannels(const Issue& issue, const Texture& texture, LaneMask lanes,
                   const Texels& texels) {
  for (unsigned channel = 0; channel < texels.size(); ++channel)
    copyLanes(lanes, issue.result<uint32_t>(channel),
              (channel < texture.format.channels ? texels[channel] : kMissingChannel).data());
}

void fetchFromFinestLevel(const Issue& issue, const Lookup& lookup, LaneMask lanes) {
  Texels texels;
  sample(issue, lookup, lookup.texture().levels[0], texels);
  writeChannels(issue, lookup.texture(), lanes, texels);
}

void fetchFromMipmap(const Issue& issue, const Lookup& lookup, LaneMask lanes) {
  const Texture& texture = lookup.texture();
  Indices levels;
  Weights weightsOfNext;
  chooseLevels(issue, lookup, levels, weightsOfNext);
  LaneMask mixingLanes = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    mixingLanes |= kLaneBits[lane] & -LaneMask{weightsOfNext[lane] != 0};
  forEachDistinct(levels.data(), lanes, [&](int32_t level, LaneMask atLevel) {
    std::array<Texels, 2> ofLevels;
    const int32_t count = (mixingLanes & atLevel) != 0 ? 2 : 1;
#pragma GCC unroll 1
    for (int32_t step = 0; step < count; ++step)
      sample(issue, lookup, texture.levels[level + step], ofLevels[step]);
    Texels& texels = ofLevels[0];
    for (unsigned channel = 0; count == 2 && channel < texture.format.channels; ++channel)
      mixLevels(weightsOfNext, ofLevels[1][channel], texels[channel]);
    writeChannels(issue, texture, atLevel, texels);
  });
}

void gatherCorners(const Issue& issue, const Lookup& lookup, LaneMask lanes) {
  using kernel::kGatheredCorners;
  const unsigned channel = kernel::gatheredChannelOf(issue.operation().mnemonic);
  const bool exists = channel < lookup.texture().format.channels;
  Footprint footprint(lookup, lookup.texture().levels[0], Footprint::Extent::Box);
#pragma GCC unroll 1
  for (size_t index = 0; index < kGatheredCorners.size(); ++index) {
    Texels texels;
    footprint.read(kGatheredCorners[index], texels);
    copyLanes(lanes, issue.result<uint32_t>(index),
              (exists ? texels[channel] : kMissingChannel).data());
  }
}

template <void (*Fetch)(const Issue&, const Lookup&, LaneMask)>
struct FromEachTexture {
  static void run(const Issue& issue) {
    forEachObject(issue, ObjectKind::Texture, [&](const Texture& texture, LaneMask lanes) {
      Fetch(issue, Lookup(issue, texture, lanes), lanes);
    });
  }
};

}  // namespace

Handler fetchHandler(const Operation& operation) {
  if (operation.opcode() == Opcode::Tld4) return forThisCpu<FromEachTexture<gatherCorners>>();
  if (operation.opcode() != Opcode::Tex) return nullptr;
  return operation.mnemonic.hasAny({Modifier::Level, Modifier::Grad})
             ? forThisCpu<FromEachTexture<fetchFromMipmap>>()
             : forThisCpu<FromEachTexture<fetchFromFinestLevel>>();
}

}  // namespace ocelot::emulator
