#pragma once

#include <cuda.h>

#include <mutex>
#include <stdexcept>
#include <string>
#include <vector>

namespace ocelot::runtime {

/// The driver refused a call, or a kernel failed. The runtime API gives the code the same meaning.
struct DriverError : std::runtime_error {
  DriverError(CUresult result, const std::string& what) : std::runtime_error(what), code(result) {}

  CUresult code;
};

inline CUdeviceptr onDevice(const void* address) { return reinterpret_cast<CUdeviceptr>(address); }

/// NVIDIA's driver, with the primary context of its first device. Any thread may call it.
class Driver {
 public:
  /// Throws InputError.
  explicit Driver(const std::string& library);
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;

  template <class Signature>
  class Function;

  template <class... Parameters>
  class Function<CUresult(Parameters...)> {
   public:
    Function(const Driver& driver, const char* name)
        : driver_(driver),
          name_(name),
          address_(reinterpret_cast<decltype(address_)>(driver.find(name))) {}

    /// Throws DriverError, or std::bad_alloc.
    void operator()(Parameters... arguments) const { driver_.check(attempt(arguments...), name_); }

    CUresult attempt(Parameters... arguments) const {
      driver_.enter();
      return address_(arguments...);
    }

   private:
    const Driver& driver_;
    const char* name_;
    CUresult (*address_)(Parameters...);
  };

  /// Ocelot's streams keep their own order, and each piece of their work borrows one of these.
  class Stream {
   public:
    explicit Stream(Driver& driver);
    Stream(const Stream&) = delete;
    Stream& operator=(const Stream&) = delete;
    ~Stream();

    CUstream handle() const { return parts_.stream; }
    void wait() const { driver_.cuStreamSynchronize(handle()); }
    /// The GPU's time between these two, which waits for it.
    void startTimer() const;
    std::chrono::nanoseconds stopTimer() const;

   private:
    friend Driver;
    struct Parts {
      CUstream stream = nullptr;
      CUevent start = nullptr;
      CUevent stop = nullptr;
    };

    Driver& driver_;
    Parts parts_;
  };

  int attribute(int which) const;
  std::string describe(CUresult result) const;
  CUdevice device() const { return device_; }

 private:
  void* find(const char* name) const;
  void enter() const;
  void check(CUresult result, const char* function) const;

  void* library_;
  CUdevice device_ = 0;
  CUcontext context_ = nullptr;
  std::mutex mutex_;
  std::vector<Stream::Parts> idleStreams_;

 public:
// The header renames functions to their latest versions, which is what the library calls them.
#define OCELOT_QUOTED(name) #name
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name
#define FUNCTION(name) const Function<decltype(::name)> name{*this, OCELOT_QUOTED(name)};
#include "runtime/devices/gpu/driver_functions.inc"
#undef FUNCTION
#undef OCELOT_QUOTED
};

}  // namespace ocelot::runtime
