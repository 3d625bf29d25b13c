// Faulty programs beside correct look-alikes. Each CASE is a program, which its name selects.
//
// A comment `finds CASE: KIND: TEXT` says that the case has a finding of that kind at the next line
// of code, with TEXT in its report. A case has no other findings.
#pragma once
#include <cuda_runtime.h>

#include <map>
#include <string>

inline std::map<std::string, void (*)()>& cases() {
  static std::map<std::string, void (*)()> all;
  return all;
}

#define CASE(name)                                                        \
  void name();                                                            \
  static const bool name##IsListed = cases().emplace(#name, name).second; \
  void name()

enum Contents { kZeros, kNothing };

template <class T = int>
struct Array {
  T* data = nullptr;

  explicit Array(size_t count, Contents contents = kZeros) {
    cudaMalloc(&data, count * sizeof(T));
    if (contents == kZeros) cudaMemset(data, 0, count * sizeof(T));
  }
  Array(const Array&) = delete;
  ~Array() { cudaFree(data); }
  operator T*() const { return data; }
};

__device__ inline unsigned globalIndex() { return blockIdx.x * blockDim.x + threadIdx.x; }
