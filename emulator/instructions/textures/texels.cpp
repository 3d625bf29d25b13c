#include "emulator/instructions/textures/texels.h"

#include <cmath>

#include "emulator/instructions/matrix/vectors.h"
#include "emulator/instructions/small_floats.h"

namespace ocelot::emulator {
namespace {

/// The linear intensity of each 8-bit sRGB code.
[[gnu::noinline]] const std::array<float, 256>& srgbIntensities() {
  static const auto intensities = [] {
    std::array<float, 256> table{};
    for (unsigned code = 0; code < table.size(); ++code) {
      const double value = code / 255.0;
      table[code] =
          float(value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4));
    }
    return table;
  }();
  return intensities;
}

/// Loads from `Width` offsets at once, and gives a vector for each 32-bit word of what is loaded.
template <unsigned Width>
struct WordLoader {
  using Words = Vector<uint32_t, Width>;

  const std::byte* start;
  const uint32_t* offsets;

  template <class T>
  T at(unsigned lane) const {
    return loadVector<T>(start + offsets[lane]);
  }

  template <class V, unsigned Count, class Element>
  static V tabulate(Element element) {
    return [&]<unsigned... Index>(std::integer_sequence<unsigned, Index...>) {
      return V{element(Index)...};
    }(std::make_integer_sequence<unsigned, Count>());
  }

  /// In each 16 bytes, the even (0) or odd (1) words of `a` and then those of `b`.
  template <unsigned Parity>
  static Words alternate(Words a, Words b) {
    using Floats = Vector<float, Width>;  // x86 has this shuffle only for floats
    return Words(shuffle<Width>(Floats(a), Floats(b), [](unsigned index) {
      return index / 2 % 2 * Width + index / 4 * 4 + index % 2 * 2 + Parity;
    }));
  }

  Words twoWordsOfLanesFrom(unsigned first) const {
    return Words(tabulate<Vector<uint64_t, Width / 2>, Width / 2>(
        [&](unsigned index) { return at<uint64_t>(first + index / 2 * 4 + index % 2); }));
  }

  Words fourWordsOfLanesFrom(unsigned first) const {
    using Quad = Vector<uint32_t, 4>;
    return shuffle<Width>(at<Quad>(first), at<Quad>(first + Width - 4),
                          [](unsigned index) { return index; });
  }

  template <size_t Bytes>
  std::array<Words, 4> load() const {
    if constexpr (Bytes == 16) {
      const Words a = fourWordsOfLanesFrom(0);
      const Words b = fourWordsOfLanesFrom(1);
      const Words c = fourWordsOfLanesFrom(2);
      const Words d = fourWordsOfLanesFrom(3);
      return {alternate<0>(alternate<0>(a, b), alternate<0>(c, d)),
              alternate<0>(alternate<1>(a, b), alternate<1>(c, d)),
              alternate<1>(alternate<0>(a, b), alternate<0>(c, d)),
              alternate<1>(alternate<1>(a, b), alternate<1>(c, d))};
    } else if constexpr (Bytes == 8) {
      const Words a = twoWordsOfLanesFrom(0);
      const Words b = twoWordsOfLanesFrom(2);
      return {alternate<0>(a, b), alternate<1>(a, b)};
    } else {
      using Narrow = std::conditional_t<Bytes == 1, uint8_t, uint16_t>;
      using Word = std::conditional_t<Bytes == 4, uint32_t, Narrow>;
      return {tabulate<Words, Width>([&](unsigned lane) { return uint32_t{at<Word>(lane)}; })};
    }
  }
};

/// `readTexels` for one layout of texel, `Width` lanes at a time.
template <unsigned Width, unsigned ChannelBytes, unsigned Channels>
class TexelReader {
 public:
  TexelReader(const Texture& texture, const Corners& corners)
      : texture_(texture),
        corners_(corners),
        kind_(texture.format.kind),
        readsFloats_(texture.readsFloats()) {}

  void read(Texels& texels) const {
    for (unsigned first = 0; first < kWarpSize; first += Width) {
      Texel sum;
      sum.fill(-Floats{});
      if (!corners_.areInPairs) {
        for (unsigned corner = 0; corner < corners_.count; ++corner) add<1>(corner, first, sum);
      } else if constexpr (ChannelBytes * Channels <= kMaxPairedTexelSize) {
        for (unsigned corner = 0; corner < corners_.count; corner += 2) add<2>(corner, first, sum);
      }
      for (unsigned channel = 0; channel < Channels; ++channel)
        storeVector(&texels[channel][first], sum[channel]);
    }
  }

 private:
  using Words = Vector<uint32_t, Width>;
  using Integers = Vector<int32_t, Width>;
  using Floats = Vector<float, Width>;
  using Texel = std::array<Floats, Channels>;

  static constexpr unsigned kBits = 8 * ChannelBytes;

  /// Adds `Count` corners that are adjacent in memory.
  template <unsigned Count>
  void add(unsigned firstCorner, unsigned first, Texel& sum) const {
    const WordLoader<Width> loader{corners_.start, &corners_.offsets[firstCorner][first]};
    const auto words = loader.template load<Count * Channels * ChannelBytes>();
    unrolled<Count * Channels>([&]<unsigned Index>() {
      constexpr unsigned kChannel = Index % Channels;
      const unsigned corner = firstCorner + Index / Channels;
      auto value =
          Floats(decode(words[Index * kBits / 32] << (32 - kBits - Index * kBits % 32), kChannel));
      if (Count == 1 && corners_.mayBeOutside)
        value =
            loadVector<Integers>(&corners_.sides[corner][first]) < 0 ? borderOf(kChannel) : value;
      if (Count == 2 || corners_.areWeighted) {
        const auto weight = loadVector<Floats>(&corners_.weights[corner][first]);
        value = sum[kChannel] + (weight == 0 ? -Floats{} : weight * value);
      }
      sum[kChannel] = value;
    });
  }

  Floats borderOf(unsigned channel) const {
    const bool isBuffer = texture_.kind == Texture::Kind::Buffer;
    return Floats(Words{} + (isBuffer ? 0 : asBits(texture_.sampler.border[channel])));
  }

  /// Promotes a channel that lies at the top of each word.
  Words decode(Words atTop, unsigned channel) const {
    if (ChannelBytes == 4) return atTop;
    const bool isSigned = kind_ == TexelFormat::Kind::Signed;
    const Words value = isSigned ? Words(Integers(atTop) >> (32 - kBits)) : atTop >> (32 - kBits);
    if (!readsFloats_) return value;
    if (ChannelBytes == 2 && kind_ == TexelFormat::Kind::Float) {
      // A CPU's own conversion, which compiled code uses, makes NaNs quiet.
      const Words widened = widenSmallFloat<5, 10, Floats>(value);
      return Integers(value & 0x7FFF) > 0x7C00 ? widened | 0x400000 : widened;
    }
    constexpr unsigned kAlpha = 3;
    if (ChannelBytes == 1 && texture_.sampler.isSrgb && !isSigned && channel != kAlpha) {
      const std::array<float, 256>& intensities = srgbIntensities();
      return Words(WordLoader<Width>::template tabulate<Floats, Width>(
          [&](unsigned lane) { return intensities[value[lane]]; }));
    }
    const Floats scaled = __builtin_convertvector(Integers(value), Floats) /
                          float(lowBits(isSigned ? kBits - 1 : kBits));
    return Words(scaled < -1 ? Floats{} - 1 : scaled);
  }

  const Texture& texture_;
  const Corners& corners_;
  TexelFormat::Kind kind_;
  bool readsFloats_;
};

using ReadTexels = void (*)(const Texture&, const Corners&, Texels&);

template <unsigned ChannelBytes, unsigned Channels>
[[gnu::flatten]] void readPortably(const Texture& texture, const Corners& corners, Texels& texels) {
  TexelReader<4, ChannelBytes, Channels>(texture, corners).read(texels);
}

#ifdef __x86_64__
template <unsigned ChannelBytes, unsigned Channels>
[[gnu::flatten, gnu::target("avx2")]] void readWithAvx2(const Texture& texture,
                                                        const Corners& corners, Texels& texels) {
  TexelReader<8, ChannelBytes, Channels>(texture, corners).read(texels);
}
#endif

template <unsigned ChannelBytes, unsigned Channels>
ReadTexels readerForThisCpu() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return readWithAvx2<ChannelBytes, Channels>;
#endif
  return readPortably<ChannelBytes, Channels>;
}

template <unsigned ChannelBytes>
std::array<ReadTexels, 3> readersByChannelCount() {
  return {readerForThisCpu<ChannelBytes, 1>(), readerForThisCpu<ChannelBytes, 2>(),
          readerForThisCpu<ChannelBytes, 4>()};
}

}  // namespace

void readTexels(const Texture& texture, const Corners& corners, Texels& texels) {
  static const std::array readers{readersByChannelCount<1>(), readersByChannelCount<2>(),
                                  readersByChannelCount<4>()};
  readers[texture.format.channelBytes / 2][texture.format.channels / 2](texture, corners, texels);
}

}  // namespace ocelot::emulator
