#include "translator/emit/emitter.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include "translator/emit/region_state.h"

namespace ocelot::translator {

llvm::Value* expandMaskBits(llvm::IRBuilder<>& builder, llvm::Value* bits, unsigned count,
                            unsigned repeats) {
  llvm::SmallVector<llvm::Constant*, kWarpSize> each;
  for (unsigned lane = 0; lane < count; ++lane) each.append(repeats, builder.getInt32(1U << lane));
  llvm::Constant* own = llvm::ConstantVector::get(each);
  llvm::Value* all = builder.CreateVectorSplat(count * repeats, bits);
  return builder.CreateICmpEQ(builder.CreateAnd(all, own), own);
}

Emitter::Emitter(llvm::Function& function, const RegionPlan& regionPlan, const TargetFeatures& cpu)
    : IRBuilder(llvm::BasicBlock::Create(function.getContext(), "entry", &function)),
      plan(regionPlan),
      features(cpu),
      lanes(regionPlan.lanes()),
      state(function.getArg(0)),
      function_(function) {
  llvm::MDBuilder metadata(Context);
  llvm::MDNode* root = metadata.createTBAARoot("ocelot");
  llvm::MDNode* anywhere = metadata.createTBAAScalarTypeNode("anywhere", root);
  memoryTags_ = {metadata.createTBAAScalarTypeNode("state", root), anywhere,
                 metadata.createTBAAScalarTypeNode("global", anywhere),
                 metadata.createTBAAScalarTypeNode("window", anywhere),
                 metadata.createTBAAScalarTypeNode("counters", anywhere)};
  for (llvm::MDNode*& tag : memoryTags_) tag = metadata.createTBAAStructTagNode(tag, tag, 0);
}

void Emitter::attributeTo(const Operation& operation, Note note) {
  if (llvm::DISubprogram* scope = function_.getSubprogram())
    SetCurrentDebugLocation(
        llvm::DILocation::get(Context, operation.origin + 1, unsigned(note), scope));
}

llvm::BasicBlock* Emitter::newBlock(const llvm::Twine& name) {
  return llvm::BasicBlock::Create(Context, name, &function_);
}

llvm::Value* Emitter::newVariable(llvm::Type* type, const llvm::Twine& name) {
  llvm::BasicBlock& entry = function_.getEntryBlock();
  llvm::AllocaInst* variable = IRBuilder<>(&entry, entry.begin()).CreateAlloca(type, nullptr, name);
  if (type->isArrayTy()) variable->setAlignment(llvm::Align(64));
  return variable;
}

llvm::Value* Emitter::buffer(unsigned which) {
  if (buffers_.at(which) == nullptr)
    buffers_[which] =
        newVariable(llvm::ArrayType::get(getInt8Ty(), uint64_t{32} * lanes), "buffer");
  return buffers_[which];
}

void Emitter::branchLikely(llvm::Value* condition, llvm::BasicBlock* likely,
                           llvm::BasicBlock* unlikely) {
  CreateCondBr(condition, likely, unlikely, llvm::MDBuilder(Context).createBranchWeights(100, 1));
}

ValueList Emitter::emitFastAndSlowPath(llvm::Value* condition,
                                       llvm::function_ref<ValueList()> likely,
                                       llvm::function_ref<ValueList()> otherwise) {
  if (condition == getTrue()) return likely();
  if (condition == getFalse()) return otherwise();
  llvm::BasicBlock* regular = newBlock("regular");
  llvm::BasicBlock* irregular = newBlock("irregular");
  llvm::BasicBlock* after = newBlock("chosen");
  branchLikely(condition, regular, irregular);
  SetInsertPoint(regular);
  const ValueList fast = likely();
  regular = GetInsertBlock();
  CreateBr(after);
  SetInsertPoint(irregular);
  const ValueList slow = otherwise();
  irregular = GetInsertBlock();
  CreateBr(after);
  SetInsertPoint(after);
  ValueList merged;
  for (const auto [ifRegular, ifIrregular] : llvm::zip_equal(fast, slow)) {
    llvm::PHINode* either = CreatePHI(ifRegular->getType(), 2);
    either->addIncoming(ifRegular, regular);
    either->addIncoming(ifIrregular, irregular);
    merged.push_back(either);
  }
  return merged;
}

llvm::Value* Emitter::emitEither(llvm::Value* condition, llvm::function_ref<llvm::Value*()> likely,
                                 llvm::function_ref<llvm::Value*()> otherwise) {
  const auto listed = [](llvm::Value* value) { return ValueList(value != nullptr ? 1 : 0, value); };
  const ValueList merged = emitFastAndSlowPath(
      condition, [&] { return listed(likely()); }, [&] { return listed(otherwise()); });
  return merged.empty() ? nullptr : merged[0];
}

void Emitter::callHelper(const std::string& name, llvm::ArrayRef<llvm::Value*> arguments,
                         llvm::function_ref<void(llvm::Function&)> define) {
  llvm::Function* helper = module().getFunction(name);
  if (helper == nullptr) {
    const auto types = llvm::map_to_vector(arguments, std::mem_fn(&llvm::Value::getType));
    helper = llvm::Function::Create(llvm::FunctionType::get(getVoidTy(), types, false),
                                    llvm::Function::InternalLinkage, name, module());
    helper->setCallingConv(llvm::CallingConv::PreserveAll);
    helper->setDoesNotThrow();
    helper->addFnAttr(llvm::Attribute::NoInline);
    if (!features.helperAttributes.empty())
      helper->addFnAttr("target-features", features.helperAttributes);
    define(*helper);
  }
  CreateCall(helper, arguments)->setCallingConv(llvm::CallingConv::PreserveAll);
}

llvm::Value* Emitter::offsetBy(llvm::Value* pointer, int64_t bytes) {
  return bytes == 0 ? pointer : CreatePtrAdd(pointer, getInt64(uint64_t(bytes)));
}

llvm::LoadInst* Emitter::load(llvm::Type* type, llvm::Value* pointer, Memory memory) {
  llvm::LoadInst* access = CreateAlignedLoad(type, pointer, llvm::Align(1));
  access->setMetadata(llvm::LLVMContext::MD_tbaa, memoryTags_[size_t(memory)]);
  return access;
}

llvm::StoreInst* Emitter::store(llvm::Value* value, llvm::Value* pointer, Memory memory) {
  llvm::StoreInst* access = CreateAlignedStore(value, pointer, llvm::Align(1));
  access->setMetadata(llvm::LLVMContext::MD_tbaa, memoryTags_[size_t(memory)]);
  return access;
}

llvm::Value* Emitter::loadInvariant(llvm::Type* type, llvm::Value* pointer) {
  llvm::LoadInst* access = load(type, pointer, Memory::State);
  access->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(Context, {}));
  return access;
}

llvm::Value* Emitter::loadAtEntry(llvm::Type* type, llvm::Value* pointer, size_t offset) {
  const InsertPointGuard here(*this);
  SetInsertPoint(function_.getEntryBlock().getTerminator());
  return loadInvariant(type, offsetBy(pointer, int64_t(offset)));
}

llvm::Value* Emitter::statePointer(size_t offset) { return loadAtEntry(getPtrTy(), state, offset); }

llvm::Value* Emitter::input(kernel::Input which) {
  return loadAtEntry(getInt64Ty(), statePointer(offsetof(RegionState, inputs)),
                     sizeof(uint64_t) * size_t(which));
}

llvm::Value* Emitter::windowBase() {
  if (windowBase_ != nullptr) return windowBase_;
  windowBase_ = loadAtEntry(getPtrTy(), statePointer(offsetof(RegionState, inputs)),
                            sizeof(uint64_t) * size_t(kernel::Input::WindowBase));
  // This lets LLVM hoist loads from fixed shared addresses out of the loop over slices.
  if (const uint32_t size = plan.kernel().staticSharedSize; size != 0)
    llvm::cast<llvm::Instruction>(windowBase_)
        ->setMetadata(llvm::LLVMContext::MD_dereferenceable,
                      llvm::MDNode::get(Context, llvm::ConstantAsMetadata::get(getInt64(
                                                     kernel::window::kSharedStart + size))));
  return windowBase_;
}

llvm::Value* Emitter::storageIn(llvm::Value* file, Register reg) {
  const unsigned bytes = emulator::laneBytes(plan.kernel().registerBits[reg]);
  if (lanes != kWarpSize)
    file = CreatePtrAdd(file, CreateMul(CreateZExt(firstLane, getInt64Ty()), getInt64(bytes)));
  return offsetBy(file, plan.executable().layout().offsetOf(reg));
}

llvm::Value* Emitter::loadRegister(llvm::Type* type, llvm::Value* storage) {
  if (!type->isIntOrIntVectorTy(1)) return load(type, storage, Memory::State);
  return CreateIsNotNull(load(type->getWithNewBitWidth(8), storage, Memory::State));
}

void Emitter::storeRegister(llvm::Value* value, llvm::Value* storage) {
  llvm::Type* type = value->getType();
  store(type->isIntOrIntVectorTy(1) ? CreateZExt(value, type->getWithNewBitWidth(8)) : value,
        storage, Memory::State);
}

llvm::Value* Emitter::toMask(llvm::Value* predicates) {
  if (llvm::Value* known = factsOf(predicates).mask) return known;
  return CreateZExt(CreateBitCast(predicates, getIntNTy(lanes)), getInt32Ty());
}

llvm::Value* Emitter::toPredicates(llvm::Value* bits) {
  if (bits == allLanes()) return llvm::Constant::getAllOnesValue(vectorType(1));
  // Without mask registers, LLVM often moves the bits of a bitcast one at a time.
  llvm::Value* predicates = features.hasAvx512
                                ? CreateBitCast(CreateTrunc(bits, getIntNTy(lanes)), vectorType(1))
                                : expandMaskBits(*this, bits, lanes);
  recordFacts(predicates, {.mask = bits});
  return predicates;
}

llvm::Value* Emitter::concatenate(const ValueList& vectors) {
  return vectors.size() == 1 ? vectors[0] : llvm::concatenateVectors(*this, vectors);
}

llvm::Type* Emitter::groupType(const Pattern& pattern) {
  if (pattern.isVarying()) return vectorType(pattern.bits());
  return getIntNTy(pattern.bits());
}

LaneValue Emitter::constant(const Pattern& known) {
  return {{known}, {getIntN(known.bits(), uint64_t(known.offset(0)) & lowBits(known.bits()))}};
}

LaneValue Emitter::uniform(llvm::Value* scalar) const {
  return {{Pattern::uniform(lanes, scalar->getType()->getScalarSizeInBits())}, {scalar}};
}

LaneValue Emitter::varying(llvm::Value* vector) const {
  return {{Pattern::varying(lanes, vector->getType()->getScalarSizeInBits())}, {vector}};
}

llvm::Value* Emitter::laneOf(const Pattern& pattern, const LaneGroups& groups, unsigned lane) {
  if (pattern.isVarying()) return CreateExtractElement(groups[0], lane);
  llvm::Value* first = groups[lane / pattern.groupSize()];
  const uint64_t delta = uint64_t(pattern.delta(lane)) & lowBits(pattern.bits());
  return delta == 0 ? first : CreateAdd(first, getIntN(pattern.bits(), delta));
}

llvm::Value* Emitter::withIndex(llvm::Value* main, llvm::Value* index, const Shape& shape) {
  llvm::Type* wide = main->getType();
  return CreateAdd(main, CreateMul(CreateIntCast(index, wide, shape.isIndexSigned),
                                   llvm::ConstantInt::get(wide, shape.scale)));
}

llvm::Value* Emitter::laneOf(const LaneValue& value, unsigned lane) {
  llvm::Value* main = laneOf(value.shape.main, value.main, lane);
  return value.shape.hasIndex()
             ? withIndex(main, laneOf(value.shape.index, value.index, lane), value.shape)
             : main;
}

llvm::Value* Emitter::vectorOf(const Pattern& pattern, const LaneGroups& groups) {
  if (pattern.isVarying()) return groups[0];
  ValueList splats;
  for (llvm::Value* first : groups) splats.push_back(CreateVectorSplat(pattern.groupSize(), first));
  llvm::Value* firsts = concatenate(splats);
  llvm::SmallVector<llvm::Constant*, kWarpSize> deltas;
  for (unsigned lane = 0; lane < lanes; ++lane)
    deltas.push_back(
        getIntN(pattern.bits(), uint64_t(pattern.delta(lane)) & lowBits(pattern.bits())));
  llvm::Constant* offsets = llvm::ConstantVector::get(deltas);
  return offsets->isNullValue() ? firsts : CreateAdd(firsts, offsets);
}

llvm::Value* Emitter::vectorOf(const LaneValue& value) {
  llvm::Value* main = vectorOf(value.shape.main, value.main);
  return value.shape.hasIndex()
             ? withIndex(main, vectorOf(value.shape.index, value.index), value.shape)
             : main;
}

LaneGroups Emitter::regroup(const Pattern& from, const LaneGroups& groups, const Pattern& to) {
  if (to.isVarying()) return {vectorOf(from, groups)};
  LaneGroups firsts;
  for (unsigned lane = 0; lane < lanes; lane += to.groupSize())
    firsts.push_back(laneOf(from, groups, lane));
  return firsts;
}

LaneValue Emitter::convertToShape(const LaneValue& value, const Shape& shape) {
  if (shape.isVarying()) return varying(vectorOf(value));
  return {shape, regroup(value.shape.main, value.main, shape.main),
          shape.hasIndex() ? regroup(value.shape.index, value.index, shape.index) : LaneGroups{}};
}

SpilledVector::SpilledVector(Emitter& emitter, llvm::Value* vector)
    : e_(emitter), elementType_(vector->getType()->getScalarType()) {
  e_.store(vector, e_.buffer(0), Emitter::Memory::State);
}

llvm::Value* SpilledVector::operator[](unsigned lane) const {
  llvm::LoadInst* element =
      e_.load(elementType_, e_.CreateConstGEP1_32(elementType_, e_.buffer(0), lane),
              Emitter::Memory::State);
  element->setVolatile(true);  // Or LLVM would turn it back into an extraction
  return element;
}

}  // namespace ocelot::translator
