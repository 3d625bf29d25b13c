#include "translator/emit/region.h"

#include <llvm/IR/Module.h>

#include <set>

#include "translator/emit/adjacent_accesses.h"
#include "translator/emit/cache_control.h"
#include "translator/emit/fma_to_odd.h"
#include "translator/emit/packet_vectorizer.h"
#include "translator/emit/packets.h"
#include "translator/emit/segment_ports.h"
#include "translator/emit/slice_registers.h"
#include "translator/emit/tile_load.h"
#include "translator/emit/wrap_tests.h"

namespace ocelot::translator {
namespace {

using analysis::including;
using analysis::kNoLoop;
using analysis::LoopId;
using kernel::kExit;
using llvm::BasicBlock;
using llvm::Value;
using Memory = Emitter::Memory;

/// Iterations of a polling loop.
constexpr uint32_t kSpinsBeforeParking = 256;

bool mayChangeSharedMemory(const Operation& operation) {
  const kernel::Effects effects = operation.effects();
  return effects.isExternal || effects.ordersMemory ||
         (effects.writes & kernel::spacesReachedBy(ptx::Space::Shared)) != 0;
}

class RegionEmitter {
 public:
  RegionEmitter(llvm::Function& function, const RegionPlan& plan, const TargetFeatures& features,
                FunctionKey key)
      : plan_(plan),
        kernel_(plan.kernel()),
        liveness_(plan.executable().liveness()),
        loops_(plan.executable().loops()),
        convergedVersions_(plan.convergedVersions()),
        entry_(key.first),
        segment_(key.isSegment ? plan.segments().containing(entry_) : nullptr),
        blocks_(segment_ != nullptr ? segment_->blocks() : plan.blocksOfRegion(entry_)),
        executedBlocks_(findExecutedBlocks()),
        e_(function, plan, features),
        registers_(e_, executedBlocks_, key.isSegment),
        sliceLoop_(e_, entry_),
        ports_(e_, sliceLoop_, segment_) {}

  void emit() {
    for (const BlockId id : blocks_) {
      masks_[id] = e_.newVariable(e_.getInt32Ty(), "block" + llvm::Twine(id) + ".mask");
      if (plan_.boundaryAt(id) == BoundaryKind::PollingLatch ||
          plan_.boundaryAt(id) == BoundaryKind::InterleavedLoop)
        iterationCounts_[loops_.innermostAt(id)] =
            e_.newVariable(e_.getInt32Ty(), "block" + llvm::Twine(id) + ".iterations");
    }
    e_.isSharedConstant =
        !plan_.isUnrolled() && std::ranges::none_of(executedBlocks_, [this](BlockId id) {
          return std::ranges::any_of(kernel_.blocks[id].operations, mayChangeSharedMemory);
        });
    Value* lanes = sliceLoop_.open();
    for (const auto& [loop, spins] : iterationCounts_) e_.CreateStore(e_.getInt32(0), spins);
    segment_ != nullptr ? startSegment(lanes) : startSlice(lanes);
    while (!worklist_.empty()) {
      const auto [id, version] = worklist_.extract(worklist_.begin()).value();
      e_.SetInsertPoint(labelOf(id, version));
      registers_.beginBlock();
      if (version == BlockVersion::Test) {
        emitTest(id);
      } else {
        emitBlock(id, version == BlockVersion::Converged);
      }
    }
    sliceLoop_.close();
  }

 private:
  /// The LLVM code that a basic block of the kernel may have.
  enum class BlockVersion : uint8_t {
    Converged,  ///< Runs it with all lanes active
    Test,       ///< Goes to `Masked`, or skips the basic block if no lane waits for it
    Masked,     ///< Runs it under its mask, which is not empty
  };

  /// The first request for a version puts it on the worklist, so only reachable code is emitted.
  BasicBlock* labelOf(BlockId id, BlockVersion version) {
    static constexpr std::array kSuffixes{".converged", ".test", ""};
    if (version == BlockVersion::Masked && convergedVersions_.isOnlyVersion(id))
      version = BlockVersion::Converged;
    BasicBlock*& label = labels_[{id, version}];
    if (label == nullptr) {
      label = e_.newBlock("block" + llvm::Twine(id) + kSuffixes.at(size_t(version)));
      worklist_.emplace(id, version);
    }
    return label;
  }

  /// False for a basic block at which this region only stops.
  bool executesInRegion(BlockId id) const {
    return !plan_.endsRegion(id) || (id == entry_ && plan_.boundaryAt(id) == BoundaryKind::SizeCut);
  }

  BlockSet findExecutedBlocks() const {
    BlockSet executed;
    std::ranges::copy_if(blocks_, std::back_inserter(executed),
                         [this](BlockId id) { return executesInRegion(id); });
    return executed;
  }

  bool isOutsideSegment(BlockId id) const { return segment_ != nullptr && !segment_->contains(id); }

  /// Where lanes can wait while the basic block runs: in this region, or anywhere for a segment.
  BlockSet waitingAt(BlockId id) const {
    if (segment_ != nullptr) return plan_.divergence().waitingAt(id);
    BlockSet waiting;
    std::ranges::copy_if(
        plan_.divergence().waitingAt(id), std::back_inserter(waiting),
        [this](BlockId other) { return std::ranges::binary_search(blocks_, other); });
    return waiting;
  }

  bool isLiveAtAny(Register reg, const BlockSet& blocks) const {
    return std::ranges::any_of(blocks, [&](BlockId id) { return liveness_.isLive(reg, id); });
  }

  Value* maskAt(BlockId id) { return e_.CreateLoad(e_.getInt32Ty(), masks_.at(id)); }

  Value* lanesAtAny(const BlockSet& blocks) {
    Value* lanes = segment_ != nullptr ? ports_.lanesOutside() : e_.getInt32(0);
    for (const BlockId id : blocks)
      if (!isOutsideSegment(id)) lanes = e_.CreateOr(maskAt(id), lanes);
    return lanes;
  }

  /// Goes to the first entry that has lanes, and emits the code that ends the slice's stay.
  void startSegment(Value* lanes) {
    registers_.restore(liveness_.atAny(segment_->occupied));
    for (const auto [id, mask] : llvm::zip_equal(blocks_, ports_.open(lanes)))
      e_.CreateStore(mask, masks_.at(id));
    for (const BlockId entry : segment_->entries) {
      BasicBlock* later = e_.newBlock("later.entry");
      e_.CreateCondBr(e_.CreateIsNull(maskAt(entry)), later, labelOf(entry, BlockVersion::Masked));
      e_.SetInsertPoint(later);
    }
    e_.CreateUnreachable();
    e_.SetInsertPoint(noLanesLeft_ = e_.newBlock("leave.segment"));
    const BlockSet& occupied = segment_->occupied;
    registers_.save(
        liveness_.atAny({std::ranges::lower_bound(occupied, segment_->end), occupied.end()}));
    e_.CreateBr(sliceLoop_.finish());
  }

  void startSlice(Value* lanes) {
    const BlockSet& frontier = plan_.divergence().waitingAt(entry_);
    const bool resumesWaiting = plan_.resumesWaitingLanes(entry_);
    registers_.restore(liveness_.atAny(including(resumesWaiting ? frontier : BlockSet{}, entry_)));
    noLanesLeft_ = sliceLoop_.finish();
    for (size_t column = 0; column < frontier.size(); ++column)
      if (const auto mask = masks_.find(frontier[column]); mask != masks_.end())
        e_.CreateStore(resumesWaiting
                           ? static_cast<Value*>(e_.load(
                                 e_.getInt32Ty(), sliceLoop_.waitingMask(column), Memory::State))
                           : e_.getInt32(0),
                       mask->second);
    e_.CreateStore(lanes, masks_.at(entry_));
    if (convergedVersions_.exists(entry_) && !convergedVersions_.isOnlyVersion(entry_))
      jumpToConvergedIfAllAt(entry_);
    e_.CreateBr(labelOf(entry_, BlockVersion::Masked));
  }

  void jumpToConvergedIfAllAt(BlockId id) {
    BasicBlock* partial = e_.newBlock("partial");
    e_.branchLikely(e_.CreateICmpEQ(maskAt(id), e_.allLanes()),
                    labelOf(id, BlockVersion::Converged), partial);
    e_.SetInsertPoint(partial);
  }

  /// Ends `from` with a jump to the earliest of the basic blocks at which lanes may wait. The masks
  /// of the others in its frontier are cleared. `knownNonEmpty` needs no test of its mask.
  void jumpToFirstPending(BlockId from, const BlockSet& pending, BlockId knownNonEmpty = kExit) {
    if (pending.empty() || isOutsideSegment(pending.front())) {
      e_.CreateBr(noLanesLeft_);
      return;
    }
    const BlockId to = pending.front();
    for (const BlockId other : waitingAt(to))
      if (!isOutsideSegment(other) && !std::ranges::binary_search(pending, other))
        e_.CreateStore(e_.getInt32(0), masks_.at(other));
    for (LoopId loop = loops_.innermostAt(to); loop != kNoLoop && !loops_[loop].contains(from);
         loop = loops_[loop].parent)
      if (const auto spins = iterationCounts_.find(loop); spins != iterationCounts_.end())
        e_.CreateStore(e_.getInt32(0), spins->second);
    e_.CreateBr(labelOf(to, to == knownNonEmpty ? BlockVersion::Masked : BlockVersion::Test));
  }

  template <class Visitor>
  void forEachResult(BlockId id, Visitor visit) const {
    for (const Operation& operation : kernel_.blocks[id].operations)
      std::ranges::for_each(operation.results, visit);
  }

  void emitTest(BlockId id) {
    BasicBlock* skip = e_.newBlock("skip");
    e_.CreateCondBr(e_.CreateIsNotNull(maskAt(id)), labelOf(id, BlockVersion::Masked), skip);
    e_.SetInsertPoint(skip);
    const BlockSet waiting = waitingAt(id);
    forEachResult(id, [&](Register reg) {
      if (!isLiveAtAny(reg, waiting)) registers_.discard(reg);
    });
    jumpToFirstPending(id, waiting);
  }

  void emitBlock(BlockId id, bool isConverged) {
    if (!isConverged && executesInRegion(id) && convergedVersions_.testsForReconvergence(id))
      jumpToConvergedIfAllAt(id);
    const BlockSet waiting = isConverged ? BlockSet() : waitingAt(id);
    const bool hasAllLanes = isConverged || (waiting.empty() && plan_.divergence().hasAllLanes(id));
    e_.mask = hasAllLanes ? e_.allLanes() : maskAt(id);
    e_.possibleLanes = plan_.possibleLanesIn(id);
    if (std::has_single_bit(e_.possibleLanes)) e_.mask = e_.getInt32(e_.possibleLanes);
    if (!executesInRegion(id)) return stopOrPark(id, waiting);
    if (plan_.boundaryAt(id) == BoundaryKind::PollingLatch) parkIf(hasSpunEnough(id), id, waiting);
    if (plan_.boundaryAt(id) == BoundaryKind::Collective && !waiting.empty())
      parkIf(needsWaitingLanes(id, waiting), id, waiting);
    const LoopId loop = loops_.innermostAt(id);
    if (loop != kNoLoop && loops_[loop].header == id)
      discardDeadAtHeader(loops_[loop], including(waiting, id));
    const bool isInterleaved =
        segment_ == nullptr && loop != kNoLoop &&
        plan_.boundaryAt(loops_[loop].header) == BoundaryKind::InterleavedLoop;
    if (isInterleaved && loops_[loop].latch == id) endTurnIfConverged(loop, waiting);

    if (isConverged) return emitWithWrapTests(id);
    emitBody(id, waiting, plan_.prefetchesIn(id));
  }

  void emitWithWrapTests(BlockId id) {
    const WrapTests tests(plan_, kernel_.blocks[id]);
    if (tests.addresses().empty()) return emitBody(id, {}, plan_.prefetchesIn(id));
    BasicBlock* regular = e_.newBlock("regular");
    BasicBlock* wrapping = e_.newBlock("wrapping");
    e_.branchLikely(tests.emit(e_, registers_), regular, wrapping);
    for (BasicBlock* version : {regular, wrapping}) {
      e_.SetInsertPoint(version);
      registers_.beginBlock();
      for (const Register address : tests.addresses())
        e_.wrapOutcomes[address] = e_.getInt1(version == regular);
      emitBody(id, {}, version == regular && plan_.prefetchesIn(id));
    }
    e_.wrapOutcomes.clear();
  }

  void emitBody(BlockId id, const BlockSet& waiting, bool prefetches) {
    e_.usesFastPaths = plan_.repaysFastPaths(id);
    e_.prefetches = prefetches;
    e_.prefetched.clear();
    e_.nextHistoryColumn = firstHistoryColumn(id);
    uint32_t instruction = plan_.executable().firstInstructionOf(id);
    AdjacentAccesses adjacent(e_, kernel_.blocks[id]);
    for (const Operation& operation : kernel_.blocks[id].operations)
      emitWithOperands(operation, instruction++, waiting, adjacent);
    e_.SetCurrentDebugLocation({});
    emitPrefetches(e_, std::exchange(e_.pendingPrefetches, {}));
    emitBranch(id, waiting);
  }

  llvm::SmallVector<LaneValue, 3> readSources(const Operation& operation) {
    llvm::SmallVector<LaneValue, 3> sources;
    for (const kernel::Value& source : operation.sources)
      sources.push_back(registers_.read(source));
    return sources;
  }

  void emitWithOperands(const Operation& operation, uint32_t instruction, const BlockSet& waiting,
                        AdjacentAccesses& adjacent) {
    e_.attributeTo(operation);
    if (isMatrixOpcode(operation.opcode())) return emitMatrixOperation(operation, instruction);
    const llvm::SmallVector<LaneValue, 3> sources = readSources(operation);
    std::optional<LaneValues> results = adjacent.emit(operation, {operation, sources});
    if (!results)
      results =
          emitOperation(e_, operation, instruction, {operation, sources}, sliceLoop_.onFault());
    for (const auto [reg, value] : llvm::zip_first(operation.results, *results))
      registers_.write(reg, value, isLiveAtAny(reg, waiting));
  }

  void emitMatrixOperation(const Operation& operation, uint32_t instruction) {
    const auto inEmulator = [&] {
      for (const kernel::Value& source : operation.sources) registers_.expandInFile(source);
      emitInPlace(e_, operation, instruction, registers_.file(), sliceLoop_.onFault());
      return nullptr;
    };
    const auto inlined = [&] {
      emitTileLoad(e_, operation, {operation, readSources(operation)}, registers_.file());
      return nullptr;
    };
    // The emulator reports a partial warp.
    e_.emitEither(isInlineTileLoad(e_, operation) ? e_.areAllActive() : e_.getFalse(), inlined,
                  inEmulator);
  }

  /// The column of AccessHistory for the basic block's first global access. Numbering accesses
  /// through the whole kernel gives all versions of one access the same column.
  unsigned firstHistoryColumn(BlockId block) const {
    unsigned column = 0;
    for (BlockId id = 0; e_.prefetches && id < block; ++id)
      for (const Operation& operation : kernel_.blocks[id].operations)
        column += unsigned((operation.opcode() == Opcode::Ld || operation.opcode() == Opcode::St) &&
                           !operation.isSharedOrLocal() && operation.space != ptx::Space::Param);
    return column;
  }

  /// Ends a turn at an interleaved loop by stopping at its header. If some lanes have left the loop
  /// and wait after it, the slice instead runs the remaining iterations without stopping.
  void endTurnIfConverged(LoopId loop, const BlockSet& waiting) {
    const BlockId header = loops_[loop].header;
    BasicBlock* converged = e_.newBlock("interleave");
    BasicBlock* goOn = e_.newBlock("iterate");
    Value* isConverged = e_.CreateIsNull(lanesAtAny(waiting));
    if (const unsigned turn = plan_.iterationsPerTurn(loops_[loop]); turn == 1) {
      e_.branchLikely(isConverged, converged, goOn);
    } else {
      Value* isOver = e_.CreateICmpEQ(countIteration(loop), e_.getInt32(turn));
      e_.branchLikely(e_.CreateNot(e_.CreateAnd(isOver, isConverged)), goOn, converged);
    }
    e_.SetInsertPoint(converged);
    registers_.save(liveness_.at(header));
    sliceLoop_.stopAt(header);
    e_.SetInsertPoint(goOn);
  }

  /// Returns how many iterations of a polling or interleaved loop the slice has run in this call.
  Value* countIteration(LoopId loop) {
    Value* counter = iterationCounts_.at(loop);
    Value* count = e_.CreateAdd(e_.CreateLoad(e_.getInt32Ty(), counter), e_.getInt32(1));
    e_.CreateStore(count, counter);
    return count;
  }

  /// Discards the registers that the loop writes under a mask and that are dead at its header. A
  /// blend would otherwise keep the previous iteration's value alive.
  void discardDeadAtHeader(const analysis::Loop& loop, const BlockSet& occupiedBlocks) {
    for (auto id = std::ranges::lower_bound(executedBlocks_, loop.header);
         id != executedBlocks_.end() && *id <= loop.latch; ++id)
      if (!plan_.divergence().waitingAt(*id).empty())
        forEachResult(*id, [&](Register reg) {
          if (!isLiveAtAny(reg, occupiedBlocks)) registers_.discard(reg);
        });
  }

  /// Adds lanes to those at `target`, and adds `target` to the pending basic blocks.
  void addLanesTo(Value* lanes, BlockId target, BlockSet& pending) {
    if (target == kExit) return;
    if (isOutsideSegment(target)) return ports_.sendOut(lanes, target);
    e_.CreateStore(
        std::ranges::binary_search(pending, target) ? e_.CreateOr(maskAt(target), lanes) : lanes,
        masks_.at(target));
    pending = including(std::move(pending), target);
  }

  void jump(BlockId from, BlockId target, BlockSet pending) {
    if (e_.mask == e_.allLanes() && convergedVersions_.exists(target)) {
      e_.CreateBr(labelOf(target, BlockVersion::Converged));
      return;
    }
    addLanesTo(e_.mask, target, pending);
    jumpToFirstPending(from, pending, target);
  }

  /// In converged code, jumps straight to the converged version of the successor that all lanes
  /// take. Emission continues in the case that they disagree, or that there is no such version.
  void branchIfLanesAgree(const kernel::BasicBlock& block, Value* predicates) {
    const std::optional<AllOrNone> scalars = e_.factsOf(predicates).allOrNone;
    if (scalars) branchOnAgreement(block, *scalars, true);
    if (scalars && scalars->isExact) return;
    Value* trueLanes = e_.toMask(predicates);
    branchOnAgreement(
        block, {e_.CreateICmpEQ(trueLanes, e_.allLanes()), e_.CreateIsNull(trueLanes)}, false);
  }

  void branchOnAgreement(const kernel::BasicBlock& block, AllOrNone agreement, bool isLikely) {
    std::vector<std::pair<Value*, BasicBlock*>> edges;
    for (const auto& [agree, target] :
         {std::pair(agreement.all, block.taken), {agreement.none, block.next}}) {
      if (target == kExit) edges.emplace_back(agree, sliceLoop_.finish());
      if (convergedVersions_.exists(target))
        edges.emplace_back(agree, labelOf(target, BlockVersion::Converged));
    }
    for (const auto [index, edge] : llvm::enumerate(edges)) {
      BasicBlock* otherwise = e_.newBlock("disagree");
      if (index == 1 && isLikely) {
        e_.branchLikely(edge.first, edge.second, otherwise);
      } else {
        e_.CreateCondBr(edge.first, edge.second, otherwise);
      }
      e_.SetInsertPoint(otherwise);
    }
  }

  void emitBranch(BlockId id, BlockSet pending) {
    const kernel::BasicBlock& block = kernel_.blocks[id];
    if (!block.isBranch()) return jump(id, block.next, pending);
    const LaneValue condition = registers_.read(block.condition);
    if (plan_.divergence().isDivergent(id)) {
      Value* predicates = e_.vectorOf(condition);
      if (e_.mask == e_.allLanes() && convergedVersions_.exists(id))
        branchIfLanesAgree(block, predicates);
      Value* taken = e_.CreateAnd(e_.toMask(predicates), e_.mask);
      addLanesTo(taken, block.taken, pending);
      addLanesTo(e_.CreateXor(e_.mask, taken), block.next, pending);
      return jumpToFirstPending(id, pending);
    }
    BasicBlock* taken = e_.newBlock("taken");
    BasicBlock* untaken = e_.newBlock("untaken");
    // Passes test all lanes in order to choose a version of the code for the common case.
    if (!block.operations.empty() && block.operations.back().opcode() == Opcode::AllLanes) {
      e_.branchLikely(condition.main[0], taken, untaken);
    } else {
      e_.CreateCondBr(condition.main[0], taken, untaken);
    }
    e_.SetInsertPoint(taken);
    jump(id, block.taken, pending);
    e_.SetInsertPoint(untaken);
    jump(id, block.next, pending);
  }

  Value* hasSpunEnough(BlockId latch) {
    Value* spins = countIteration(loops_.innermostAt(latch));
    // A slice that resumes at the latch must pass it once, to test the mbarrier again.
    const bool yieldsAtOnce = plan_.executable().awaitsMbarrier(loops_.innermostAt(latch));
    return e_.CreateICmpUGT(spins, e_.getInt32(yieldsAtOnce ? 1 : kSpinsBeforeParking));
  }

  /// Whether the member mask of the basic block's collective includes lanes that wait elsewhere.
  Value* needsWaitingLanes(BlockId id, const BlockSet& waiting) {
    const LaneValue memberMask = registers_.read(kernel_.blocks[id].operations[0].memberMask());
    Value* wanted =
        memberMask.shape.isUniform()
            ? memberMask.main[0]
            : e_.CreateOrReduce(e_.CreateSelect(e_.toPredicates(e_.mask), e_.vectorOf(memberMask),
                                                llvm::Constant::getNullValue(e_.vectorType(32))));
    return e_.CreateIsNotNull(e_.CreateAnd(wanted, lanesAtAny(waiting)));
  }

  void parkIf(Value* condition, BlockId id, const BlockSet& waiting) {
    BasicBlock* notParked = e_.newBlock("not.parked");
    BasicBlock* park = e_.newBlock("park");
    e_.branchLikely(e_.CreateNot(condition), notParked, park);
    e_.SetInsertPoint(park);
    const BlockSet& frontier = plan_.divergence().waitingAt(id);
    for (size_t column = 0; column < frontier.size(); ++column) {
      const BlockId other = frontier[column];
      if (isOutsideSegment(other)) continue;
      e_.store(masks_.contains(other) ? maskAt(other) : e_.getInt32(0),
               sliceLoop_.waitingMask(segment_ != nullptr ? segment_->columnOf(other) : column),
               Memory::State);
    }
    registers_.save(liveness_.atAny(including(waiting, id)));
    sliceLoop_.stopAt(id | kParked);
    e_.SetInsertPoint(notParked);
  }

  void stopOrPark(BlockId id, const BlockSet& waiting) {
    if (!waiting.empty()) parkIf(e_.CreateIsNotNull(lanesAtAny(waiting)), id, waiting);
    registers_.save(liveness_.at(id));
    sliceLoop_.stopAt(id);
  }

  const RegionPlan& plan_;
  const kernel::Kernel& kernel_;
  const analysis::Liveness& liveness_;
  const analysis::Loops& loops_;
  const ConvergedVersions& convergedVersions_;
  BlockId entry_;
  const Segment* segment_;  ///< Null for a region
  BlockSet blocks_;
  BlockSet executedBlocks_;
  Emitter e_;
  SliceRegisters registers_;
  SliceLoop sliceLoop_;
  SegmentPorts ports_;
  BasicBlock* noLanesLeft_ = nullptr;
  std::map<BlockId, Value*> masks_;
  std::map<LoopId, Value*> iterationCounts_;
  std::map<std::pair<BlockId, BlockVersion>, BasicBlock*> labels_;
  std::set<std::pair<BlockId, BlockVersion>> worklist_;
};

}  // namespace

llvm::Function& declareRegion(llvm::Module& module, const std::string& name) {
  llvm::IRBuilder<> types(module.getContext());
  llvm::Type* word = types.getInt32Ty();
  auto* function =
      llvm::Function::Create(llvm::FunctionType::get(word, {types.getPtrTy(), word, word}, false),
                             llvm::Function::ExternalLinkage, name, module);
  function->setDoesNotThrow();
  function->addFnAttr("prefer-vector-width", "512");
  function->addFnAttr("min-legal-vector-width", "512");
  // LLVM cannot align the stack once it finds that it must spill vectors, and half of them would
  // then straddle cache lines.
  function->addFnAttr("stackrealign");
  return *function;
}

void emitRegion(llvm::Function& function, const RegionPlan& plan, const TargetFeatures& features,
                FunctionKey key) {
  RegionEmitter(function, plan, features, key).emit();
  vectorizePackets(function);
  lowerFmasToOdd(function);
  lowerPacketConversions(*function.getParent(), features.hasAvx512);
}

}  // namespace ocelot::translator
