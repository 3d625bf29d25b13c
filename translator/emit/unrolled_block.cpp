#include "translator/emit/unrolled_block.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

#include "translator/emit/slice_loop.h"

namespace ocelot::translator {
namespace {

using llvm::BasicBlock;
using llvm::Value;

llvm::Function& emitForOneSlice(llvm::Function& caller, const RegionPlan& plan,
                                const TargetFeatures& features, BlockId entry) {
  llvm::Function& function = *llvm::Function::Create(
      SliceLoop::typeForOneSlice(caller.getContext()), llvm::Function::InternalLinkage,
      "region." + llvm::Twine(entry), caller.getParent());
  function.setAttributes(caller.getAttributes());
  function.addFnAttr(llvm::Attribute::AlwaysInline);
  if (const llvm::DISubprogram* scope = caller.getSubprogram())
    function.setSubprogram(llvm::MDNode::replaceWithDistinct(scope->clone()));
  emitRegion(function, plan, features, {entry});
  return function;
}

}  // namespace

void emitUnrolledBlock(llvm::Function& function, const RegionPlan& plan,
                       const TargetFeatures& features) {
  Emitter e(function, plan, features);
  if (llvm::DISubprogram* scope = function.getSubprogram())
    e.SetCurrentDebugLocation(llvm::DILocation::get(e.getContext(), 0, 0, scope));
  const uint64_t warps = plan.sliceCount() * plan.lanes() / kWarpSize;
  Value* files = e.newVariable(
      llvm::ArrayType::get(e.getInt8Ty(), warps * plan.executable().layout().fileSize()), "files");
  std::vector<Value*> lanes;
  for (const LaneMask atStart : plan.lanesAtStart().first(plan.sliceCount()))
    lanes.push_back(e.getInt32(atStart));
  BasicBlock* onFault = e.newBlock("fault");

  for (const UnrolledRegions::Region& region : plan.unrolledRegions()) {
    llvm::Function& body = emitForOneSlice(function, plan, features, region.entry);
    for (unsigned slice = 0; slice < lanes.size(); ++slice) {
      if (slice < region.firstSlice || slice >= region.endSlice) {
        if (region.othersExit) lanes[slice] = e.getInt32(0);
        continue;
      }
      const auto run = [&] {
        Value* outcome = e.CreateCall(&body, {e.state, e.getInt32(slice), lanes[slice], files});
        BasicBlock* next = e.newBlock("slice.done");
        e.branchLikely(e.CreateICmpNE(outcome, e.getInt64(SliceLoop::kFaulted)), next, onFault);
        e.SetInsertPoint(next);
        return e.CreateTrunc(outcome, e.getInt32Ty());
      };
      lanes[slice] = e.emitEither(e.CreateIsNotNull(lanes[slice]), run,
                                  [&]() -> Value* { return e.getInt32(0); });
    }
  }
  e.CreateRet(e.getInt32(kFinished));
  e.SetInsertPoint(onFault);
  e.CreateRet(e.getInt32(kStopsDiffer));
}

}  // namespace ocelot::translator
