#include "ocelot/support/error.h"
#include "runtime/api/driver/driver.h"

using namespace ocelot::api;

namespace {

ExecutionContext currentExecutionContext() {
  return {&currentContext(), ContextStack::ofThisThread().current().green};
}

/// Runs `work(executionContext)`. A null handle means the current context.
template <class Work>
CUresult withContextHandle(CUcontext handle, const Work& work) {
  return asResult(withPlatform([&](Platform& platform) {
    work(handle != nullptr ? platform.executionContext(handle) : currentExecutionContext());
  }));
}

template <class Work>
CUresult withDevice(CUdevice device, const Work& work) {
  return asResult(withPlatform([&](Platform& platform) { work(platform.device(device)); }));
}

CUresult setPeerAccess(CUcontext peer, bool isEnabled) {
  return asResult(withContext([&](Context& context, Platform& platform) {
    context.setPeerAccess(platform.context(peer), isEnabled);
  }));
}

CUresult createContext(CUcontext* handle, bool hasExtras, unsigned flags, CUdevice device) {
  return asResult(withPlatform([&](Platform& platform) {
    platform.properties.requireDevice(device);
    require(handle != nullptr && flags <= CU_CTX_FLAGS_MASK);
    if (hasExtras)
      throw ocelot::UnsupportedError(
          "contexts with an affinity or shared with graphics are not implemented");
    Context& context = platform.addContext(device);
    context.flags = flags;
    context.isActive = true;
    ContextStack::ofThisThread().push({&context});
    *handle = handleOf(&context);
  }));
}

}  // namespace

Context& ocelot::api::currentContext() {
  Platform& platform = usablePlatform();
  const auto [context, green] = ContextStack::ofThisThread().current();
  if (context == nullptr) throw CudaError(cudaErrorDeviceUninitialized);
  require(context->isActive || platform.isPrimary(*context), cudaErrorContextIsDestroyed);
  require(green == nullptr || green->isActive, cudaErrorContextIsDestroyed);
  return *context;
}

CUresult cuCtxCreate(CUcontext* pctx, CUctxCreateParams* ctxCreateParams, unsigned flags,
                     CUdevice dev) {
  const CUctxCreateParams params =
      ctxCreateParams != nullptr ? *ctxCreateParams : CUctxCreateParams{};
  return createContext(pctx, params.numExecAffinityParams != 0 || params.cigParams != nullptr,
                       flags, dev);
}

extern "C" CUresult cuCtxCreate_v3(CUcontext* context, CUexecAffinityParam* /*affinities*/,
                                   int count, unsigned flags, CUdevice device) {
  return createContext(context, count != 0, flags, device);
}

extern "C" CUresult cuCtxCreate_v2(CUcontext* context, unsigned flags, CUdevice device) {
  return createContext(context, false, flags, device);
}

CUresult cuCtxDestroy(CUcontext ctx) {
  return asResult(withPlatform([&](Platform& platform) {
    require(ctx != nullptr);
    Context& context = platform.context(ctx);
    require(!platform.isPrimary(context), cudaErrorDeviceUninitialized);
    platform.resetContext(context);
    if (ContextStack& stack = ContextStack::ofThisThread(); stack.top() == &context) stack.pop();
  }));
}

CUresult cuCtxAttach(CUcontext* pctx, unsigned flags) {
  return withContextHandle(nullptr, [&](ExecutionContext current) {
    require(flags == 0);
    out(pctx) = handleOf(current);
    ++current.context->attachments;
  });
}

// Creating a context counts as its first use, and ending that use destroys it.
CUresult cuCtxDetach(CUcontext ctx) {
  return withContextHandle(nullptr, [&](ExecutionContext current) {
    require(handleOf(current) == ctx, cudaErrorDeviceUninitialized);
    std::atomic<unsigned>& attachments = current.context->attachments;
    for (unsigned before = attachments; before != 0;)
      if (attachments.compare_exchange_weak(before, before - 1)) return;
    check(cudaError_t(cuCtxDestroy(ctx)));
  });
}

CUresult cuCtxPushCurrent(CUcontext ctx) {
  return asResult(withPlatform([&](Platform& platform) {
    ContextStack::ofThisThread().push(platform.executionContext(ctx));
  }));
}

CUresult cuCtxPopCurrent(CUcontext* pctx) {
  return asResult(withPlatform([&](Platform&) {
    ContextStack& stack = ContextStack::ofThisThread();
    require(stack.top() != nullptr, cudaErrorDeviceUninitialized);
    setIfWanted(pctx, handleOf(stack.current()));
    stack.pop();
  }));
}

CUresult cuCtxSetCurrent(CUcontext ctx) {
  return asResult(withPlatform([&](Platform& platform) {
    if (ctx == nullptr) return ContextStack::ofThisThread().pop();
    ContextStack::ofThisThread().replaceTop(platform.executionContext(ctx));
  }));
}

CUresult cuCtxGetCurrent(CUcontext* pctx) {
  return asResult(withPlatform(
      [&](Platform&) { out(pctx) = handleOf(ContextStack::ofThisThread().current()); }));
}

CUresult cuCtxGetDevice_v2(CUdevice* device, CUcontext ctx) {
  return withContextHandle(ctx,
                           [&](ExecutionContext found) { out(device) = found.context->device; });
}

CUresult cuCtxGetDevice(CUdevice* device) { return cuCtxGetDevice_v2(device, nullptr); }

CUresult cuCtxGetId(CUcontext ctx, unsigned long long* ctxId) {
  return withContextHandle(ctx, [&](ExecutionContext found) { out(ctxId) = found.id(); });
}

// The version of the last change to the API's binary interface.
CUresult cuCtxGetApiVersion(CUcontext ctx, unsigned* version) {
  return withContextHandle(ctx, [&](ExecutionContext) { out(version) = 3020; });
}

CUresult cuCtxSynchronize_v2(CUcontext ctx) {
  return withContextHandle(ctx, [](ExecutionContext found) {
    usablePlatform().captures.forbidUse(*found.context, found.green);
    found.synchronize();
  });
}

CUresult cuCtxSynchronize() { return cuCtxSynchronize_v2(nullptr); }

CUresult cuCtxEnablePeerAccess(CUcontext peerContext, unsigned Flags) {
  return Flags == 0 ? setPeerAccess(peerContext, true) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuCtxDisablePeerAccess(CUcontext peerContext) { return setPeerAccess(peerContext, false); }

CUresult cuDevicePrimaryCtxRetain(CUcontext* pctx, CUdevice dev) {
  return asResult(withPlatform([&](Platform& platform) {
    require(pctx != nullptr);
    *pctx = handleOf(&platform.retainPrimaryContext(dev));
  }));
}

CUresult cuDevicePrimaryCtxRelease(CUdevice dev) {
  return asResult(withPlatform([&](Platform& platform) { platform.releasePrimaryContext(dev); }));
}

CUresult cuDevicePrimaryCtxReset(CUdevice dev) {
  return withDevice(
      dev, [](VirtualDevice& device) { usablePlatform().resetContext(device.primaryContext); });
}

CUresult cuDevicePrimaryCtxSetFlags(CUdevice dev, unsigned flags) {
  return withDevice(dev, [&](VirtualDevice& device) {
    require(flags <= CU_CTX_FLAGS_MASK);
    device.primaryContext.flags = flags;
  });
}

CUresult cuDevicePrimaryCtxGetState(CUdevice dev, unsigned* flags, int* active) {
  return withDevice(dev, [&](const VirtualDevice& device) {
    // That flag is implicit, and XLA complains of one that it has not set.
    out(flags) = device.primaryContext.flags & ~unsigned{CU_CTX_MAP_HOST};
    out(active) = device.primaryContext.isActive ? 1 : 0;
  });
}
