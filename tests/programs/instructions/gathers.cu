// Loads at indices that come from data, in each way that an address can be made from an index.
#include "check.h"

constexpr int kThreads = 96, kKeys = 40;

/// Every eleventh lane is idle.
template <class T, class Key, int Step>
__global__ void lookUp(const T* origin, const Key* keys, T* out) {
  if (threadIdx.x % 11 != 10) out[threadIdx.x] = origin[Step * (long long)keys[threadIdx.x]];
}

template <class T, class Key, int Step>
void checkLookUp() {
  std::vector<T> table(8 * kKeys + 8);
  for (size_t i = 0; i < table.size(); ++i) table[i] = T(mix(i) * 0x100000001ULL);
  std::vector<Key> keys(kThreads);
  for (int i = 0; i < kThreads; ++i)
    keys[i] =
        Key(i % 5 == 0 ? i % 3 : int(mix(i) % kKeys) - (std::is_signed_v<Key> ? kKeys / 2 : 0));
  const Buffer<T> onDevice(table);
  const Buffer<Key> keysOnDevice(keys);
  // The origin takes every place in a word.
  for (int origin = 4 * kKeys; origin < 4 * kKeys + 4; ++origin) {
    const Buffer<T> out(kThreads);
    lookUp<T, Key, Step><<<1, kThreads>>>(onDevice.ptr + origin, keysOnDevice.ptr, out.ptr);
    std::vector<T> expected(kThreads);
    for (int i = 0; i < kThreads; ++i)
      if (i % 11 != 10) expected[i] = table[origin + Step * (long long)keys[i]];
    CHECK(out.read() == expected);
  }
}

template <class T, class Key>
void checkSteps() {
  checkLookUp<T, Key, 1>();
  checkLookUp<T, Key, -1>();
  checkLookUp<T, Key, 3>();
  checkLookUp<T, Key, 4>();
}

template <class T>
void checkKeys() {
  checkSteps<T, int>();
  checkSteps<T, unsigned>();
  checkLookUp<T, long long, 1>();
}

int main() {
  checkKeys<unsigned char>();
  checkKeys<unsigned short>();
  checkKeys<unsigned>();
  checkKeys<unsigned long long>();
  return pass();
}
