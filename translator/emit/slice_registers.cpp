#include "translator/emit/slice_registers.h"

#include "translator/emit/region_state.h"

namespace ocelot::translator {

template <class Visitor>
void SliceRegisters::forEachGroup(Register reg, Visitor visit) {
  const Shape& shape = shapeOf(reg);
  const auto visitPattern = [&](const Pattern& pattern) {
    for (unsigned group = 0; group < Emitter::groupCount(pattern); ++group)
      visit(emitter_.groupType(pattern),
            group * pattern.groupSize() * emulator::laneBytes(pattern.bits()));
  };
  if (!shape.hasIndex()) return visitPattern(shape.main);
  for (unsigned group = 0; group < shape.main.groups(); ++group)
    visit(emitter_.getInt64Ty(), indexedMainOffset(emitter_.lanes, group));
  visitPattern(shape.index);
}

SliceRegisters::SliceRegisters(Emitter& emitter, const BlockSet& executedBlocks, bool isSegment)
    : emitter_(emitter), isSegment_(isSegment) {
  const kernel::Kernel& kernel = emitter.plan.kernel();
  BlockSet successors;
  for (const BlockId id : executedBlocks)
    kernel::BasicBlock::forEachSuccessor(kernel.blocks[id], [&](BlockId next) {
      successors = analysis::including(std::move(successors), next);
    });
  for (const BlockId id : executedBlocks)
    if (const kernel::BasicBlock& block = kernel.blocks[id];
        block.waitsForWarp() && isMatrixOpcode(block.operations[0].opcode()))
      addMatrixOperands(block.operations[0]);
  keepSavedInFile(successors);
  // A register that never outlives the basic block that writes it needs no variable.
  const std::vector<Register> liveOut = emitter.plan.executable().liveness().atAny(successors);
  std::vector<Register> writtenOnce;
  for (const BlockId id : executedBlocks) {
    const analysis::Loops& loops = emitter.plan.executable().loops();
    const analysis::LoopId loop = loops.innermostAt(id);
    const bool runsOnce =
        isSegment && (loop == analysis::kNoLoop || loops[loop].latch > executedBlocks.back());
    for (const Operation& operation : kernel.blocks[id].operations)
      for (const Register reg : operation.results)
        if (std::ranges::binary_search(liveOut, reg))
          runsOnce&& shapeOf(reg).isVarying() ? writtenOnce.push_back(reg) : addVariables(reg);
  }
  for (const Register reg : writtenOnce)
    if (!variables_.contains(reg)) keptInFile_.insert(reg);
}

// Otherwise they would all be loaded at the entry only to be spilled, and reloaded to be saved.
void SliceRegisters::keepSavedInFile(BlockSet successors) {
  constexpr size_t kMaxSavedVariables = 16;
  const RegionPlan& plan = emitter_.plan;
  std::erase_if(successors, [&](BlockId id) { return !plan.endsRegion(id); });
  std::vector<Register> saved = plan.executable().liveness().atAny(successors);
  std::erase_if(saved, [&](Register reg) {
    return !shapeOf(reg).isVarying() || plan.kernel().registerBits[reg] == 1;
  });
  if (saved.size() > kMaxSavedVariables) keptInFile_.insert(saved.begin(), saved.end());
}

void SliceRegisters::addVariables(Register reg) {
  if (shapeOf(reg).main.isKnown() || keptInFile_.contains(reg) || variables_.contains(reg)) return;
  forEachGroup(reg, [&](llvm::Type* type, unsigned) {
    variables_[reg].push_back(
        emitter_.newVariable(isMask(reg) ? emitter_.getInt32Ty() : type, "r" + llvm::Twine(reg)));
  });
}

// Expanding a register with an index term overwrites its compact form, so it needs variables.
void SliceRegisters::addMatrixOperands(const Operation& operation) {
  keptInFile_.insert(operation.results.begin(), operation.results.end());
  for (const kernel::Value& source : operation.sources) {
    if (source.isConstant) continue;
    if (shapeOf(source.reg()).isVarying()) keptInFile_.insert(source.reg());
    if (shapeOf(source.reg()).hasIndex()) addVariables(source.reg());
  }
}

void SliceRegisters::expandInFile(const kernel::Value& source) {
  if (source.isConstant || keptInFile_.contains(source.reg())) return;
  emitter_.storeRegister(emitter_.vectorOf(read(source)), emitter_.storageIn(file_, source.reg()));
}

void SliceRegisters::restore(std::span<const Register> live) {
  file_ = emitter_.CreatePtrAdd(
      emitter_.registerFiles,
      emitter_.CreateMul(emitter_.CreateZExt(emitter_.warp, emitter_.getInt64Ty()),
                         emitter_.getInt64(emitter_.plan.executable().layout().fileSize())));
  for (const auto& [reg, variables] : variables_) {
    if (std::ranges::binary_search(live, reg)) {
      assign(reg, loadGroups(reg));
    } else {
      discard(reg);
    }
  }
}

void SliceRegisters::save(std::span<const Register> live) {
  for (const Register reg : live) {
    if (!variables_.contains(reg)) continue;
    llvm::Value* storage = emitter_.storageIn(file_, reg);
    const LaneGroups groups = loadVariables(reg);
    const auto* group = groups.begin();
    forEachGroup(reg, [&](llvm::Type* /*type*/, unsigned offset) {
      emitter_.storeRegister(*group++, emitter_.offsetBy(storage, offset));
    });
  }
}

LaneGroups SliceRegisters::loadVariables(Register reg) {
  const LaneGroups& variables = variables_.at(reg);
  if (isMask(reg))
    return {emitter_.toPredicates(emitter_.CreateLoad(emitter_.getInt32Ty(), variables[0]))};
  LaneGroups groups;
  forEachGroup(reg, [&](llvm::Type* type, unsigned) {
    groups.push_back(emitter_.CreateLoad(type, variables[groups.size()]));
  });
  return groups;
}

LaneGroups SliceRegisters::loadGroups(Register reg) {
  llvm::Value* storage = emitter_.storageIn(file_, reg);
  LaneGroups groups;
  forEachGroup(reg, [&](llvm::Type* type, unsigned offset) {
    groups.push_back(emitter_.loadRegister(type, emitter_.offsetBy(storage, offset)));
  });
  return groups;
}

LaneValue SliceRegisters::assemble(Register reg, const LaneGroups& groups) const {
  const auto* split = groups.begin() + Emitter::groupCount(shapeOf(reg).main);
  return {shapeOf(reg), LaneGroups(groups.begin(), split), LaneGroups(split, groups.end())};
}

void SliceRegisters::assign(Register reg, const LaneGroups& groups) {
  if (const auto found = variables_.find(reg); found != variables_.end())
    for (const auto [group, variable] : llvm::zip_equal(groups, found->second))
      emitter_.CreateStore(isMask(reg) ? emitter_.toMask(group) : group, variable);
}

LaneValue SliceRegisters::read(const kernel::Value& value) {
  if (value.isConstant)
    return emitter_.constant(Pattern::constant(emitter_.lanes, value.bits, value.payload));
  const Register reg = value.reg();
  if (shapeOf(reg).main.isKnown()) return emitter_.constant(shapeOf(reg).main);
  if (const auto found = valuesInBlock_.find(reg); found != valuesInBlock_.end())
    return found->second;
  return assemble(reg, variables_.contains(reg) ? loadVariables(reg) : loadGroups(reg));
}

llvm::Value* SliceRegisters::blend(Register reg, llvm::Value* active) {
  Emitter& e = emitter_;
  llvm::Value* old = read(e.plan.kernel().value(reg)).main[0];
  if (!isMask(reg)) return e.CreateSelect(e.activeLanes(), active, old);
  llvm::Value* kept = e.CreateAnd(e.toMask(old), e.CreateNot(e.mask));
  return e.toPredicates(e.CreateOr(kept, e.CreateAnd(e.toMask(active), e.mask)));
}

void SliceRegisters::write(Register reg, const LaneValue& value, bool keepsInactiveLanes) {
  LaneValue stored = emitter_.convertToShape(value, shapeOf(reg));
  if (keepsInactiveLanes) stored.main[0] = blend(reg, stored.main[0]);
  LaneGroups groups = stored.main;
  groups.append(stored.index);
  assign(reg, groups);
  if (keptInFile_.contains(reg)) storeInFile(reg, groups[0]);
  valuesInBlock_.insert_or_assign(reg, std::move(stored));
}

// LLVM's scheduler compares each access with all others since the last compiler barrier.
void SliceRegisters::storeInFile(Register reg, llvm::Value* vector) {
  constexpr unsigned kStoresBetweenBarriers = 8;
  emitter_.storeRegister(vector, emitter_.storageIn(file_, reg));
  if (isSegment_ && ++storesInFile_ % kStoresBetweenBarriers == 0)
    emitter_.CreateFence(llvm::AtomicOrdering::AcquireRelease, llvm::SyncScope::SingleThread);
}

// Zero rather than poison: inactive lanes take part in arithmetic, and must stay harmless.
void SliceRegisters::discard(Register reg) {
  LaneGroups zeroes;
  forEachGroup(reg, [&](llvm::Type* type, unsigned) {
    zeroes.push_back(llvm::Constant::getNullValue(type));
  });
  assign(reg, zeroes);
}

}  // namespace ocelot::translator
