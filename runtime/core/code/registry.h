#pragma once

#include <shared_mutex>

#include "runtime/core/code/module.h"

namespace ocelot::runtime {

/// The program's modules, and the addresses that stand for their kernels and variables.
/// Registering touches no device, so a program that never calls CUDA pays nothing.
class Registry {
 public:
  struct Variable {
    std::shared_ptr<Module> module;
    std::string name;
  };

  /// A module's handle is its address.
  void* addModule(std::shared_ptr<Module> module);
  /// For `dlclose`, which holds the dynamic loader's lock. Destroying a module waits for the thread
  /// that compiles for it, which may need that lock, so the next look-up of a kernel does it.
  void retireModule(const void* handle);
  /// At the program's request, which may come from a destructor that `dlclose` runs. The variables
  /// go at once unless queued work or a graph may use them. Throws a CudaError for a bad handle.
  void unloadModule(const void* handle);
  /// Frees the context's copy of each module's variables.
  void forget(const Context& context);
  std::shared_ptr<Module> module(const void* handle) const;
  std::vector<std::shared_ptr<Module>> modules() const;

  /// With no host address, the kernel gets one to stand for it. Returns the address.
  const void* addFunction(const void* handle, const std::string& name,
                          const void* hostAddress = nullptr);
  void addVariable(const void* handle, std::string name, const void* hostAddress);

  /// These throw a CudaError for an address that was never registered.
  std::shared_ptr<Function> function(const void* hostAddress);
  Variable variable(const void* hostAddress) const;

 private:
  /// Returns null if there is no such module.
  std::shared_ptr<Module> removeModule(const void* handle);
  void retire(std::shared_ptr<Module> module);
  void destroyRetired();

  mutable std::shared_mutex mutex_;
  std::unordered_map<const void*, std::shared_ptr<Module>> modules_;
  std::unordered_multimap<const void*, std::shared_ptr<Function>> functions_;
  std::unordered_multimap<const void*, Variable> variables_;
  std::vector<std::shared_ptr<Module>> retired_;
  std::atomic<bool> hasRetired_ = false;
};

}  // namespace ocelot::runtime
