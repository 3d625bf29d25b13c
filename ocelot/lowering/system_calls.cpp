#include "ocelot/lowering/system_calls.h"

#include <fmt/core.h>

#include "ocelot/lowering/grid_group.h"
#include "ocelot/support/demangle.h"
#include "ocelot/support/error.h"

namespace ocelot::lowering {
namespace {

struct SystemCall {
  std::string_view name;
  Opcode opcode;
  unsigned resultBits;
  std::array<unsigned, 5> argumentBits;
};

constexpr auto kSystemCalls = std::to_array<SystemCall>({
    {"vprintf", Opcode::Printf, 32, {64, 64}},
    {"malloc", Opcode::Malloc, 64, {64}},
    {"__nv_aligned_device_malloc", Opcode::Malloc, 64, {64, 64}},
    {"free", Opcode::Free, 0, {64}},
    {"__assertfail", Opcode::AssertFail, 0, {64, 64, 32, 64, 64}},
});

/// The position of the function in `kernel::RuntimeFunction`. Device streams all run in one order
/// here, so it makes no difference which of them is the default.
std::optional<size_t> runtimeFunctionNamed(std::string_view name) {
  constexpr std::string_view kPrefix = "__cudaCDP2";
  if (name == "cudaGraphSetConditional") {
    name = "GraphSetConditional";
  } else if (name.starts_with(kPrefix)) {
    name = name.substr(0, name.rfind("_ptsz")).substr(kPrefix.size());
  } else {
    return std::nullopt;
  }
  const auto names = kernel::enumeratorsOf(Opcode::RuntimeCall);
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return found - names.begin();
}

/// Passes structures field by field. In the device runtime's structures, every field is as large as
/// the structure's alignment.
void lowerRuntimeCall(Builder& builder, size_t function, const ptx::Signature& signature,
                      const Values& formals) {
  const auto fieldBits = [](const ptx::Variable& formal) {
    return formal.alignment() < 8 ? 32U : 64U;
  };
  Values sources{u32(function)};
  for (size_t index = signature.results.size();
       const ptx::Variable& formal : signature.parameters) {
    for (uint64_t offset = 0; offset < formal.size(); offset += fieldBits(formal) / 8)
      sources.push_back(builder.loadLocal(formals[index], int64_t(offset), fieldBits(formal)));
    ++index;
  }
  if (signature.results.empty()) {
    builder.emit(Opcode::RuntimeCall, {}, std::move(sources));
  } else {
    builder.storeLocal(
        formals[0], 0,
        builder.compute(Opcode::RuntimeCall, std::move(sources), fieldBits(signature.results[0])));
  }
}

void requireFormals(const ptx::Function& function, const Values& formals, size_t count) {
  if (formals.size() != count)
    throw InputError(fmt::format("`{}` is declared with the wrong parameters", function.name));
}

[[noreturn]] void failUndefined(const std::string& name) {
  const bool isDeviceRuntime = name.starts_with("cuda") || name.starts_with("__cuda");
  throw UnsupportedError(fmt::format(
      "call to `{}`: {}", demangle(name),
      isDeviceRuntime ? "Ocelot does not implement this function of the device runtime"
                      : "no PTX module of the program defines it. Build every source file and "
                        "library with PTX"));
}

}  // namespace

void lowerSystemCall(Builder& builder, const ptx::Function& function, const Values& formals) {
  if (function.name == "__cxa_pure_virtual")
    return builder.fault(kernel::FaultReason::PureVirtualCall);
  if (function.name == "cudaCGGetIntrinsicHandle") {
    requireFormals(function, formals, 2);
    const Value scope = builder.loadLocal(formals[1], 0, 32);
    return builder.storeLocal(formals[0], 0, lowerGridHandle(builder, scope));
  }
  if (function.name == "cudaCGSynchronize" || function.name == "cudaCGSynchronizeGrid") {
    requireFormals(function, formals, 3);
    lowerGridBarrier(builder, builder.loadLocal(formals[1], 0, 64));
    return builder.storeLocal(formals[0], 0, u32(0));
  }
  if (const auto runtimeFunction = runtimeFunctionNamed(function.name))
    return lowerRuntimeCall(builder, *runtimeFunction, function.signature, formals);
  const auto* call = std::ranges::find(kSystemCalls, function.name, &SystemCall::name);
  if (call == kSystemCalls.end()) failUndefined(function.name);

  // A program that ignores the result may leave it out, as Taichi does with `vprintf`.
  const size_t results = call->resultBits != 0 && !function.signature.results.empty() ? 1 : 0;
  const auto arguments =
      size_t(std::ranges::count_if(call->argumentBits, [](unsigned bits) { return bits != 0; }));
  requireFormals(function, formals, results + arguments);
  Values sources;
  for (size_t index = 0; index < arguments; ++index)
    sources.push_back(builder.loadLocal(formals[results + index], 0, call->argumentBits[index]));
  if (call->resultBits == 0) {
    builder.emit(call->opcode, {}, std::move(sources));
    return;
  }
  const Value result = builder.compute(call->opcode, std::move(sources), call->resultBits);
  if (results != 0) builder.storeLocal(formals[0], 0, result);
}

}  // namespace ocelot::lowering
