#pragma once

// A slice's registers while it runs one region. Each register is in one of six places:
//
//     the register                                   where it is
//     is known at compile time                       nowhere; it is a constant
//     is only read by the region                     in the register file, loaded at each use
//     is varying, and a matrix operation uses it     in the register file, also when written
//     is one of many that are live at a stop         in the register file, also when written
//     is written, and dies in the same basic block   an LLVM value
//     is written, and lives on                       LLVM variables, one for each group of lanes
//
// Only the last kind is restored at the region's entry and saved at a stop, in the compact form of
// handover/compact_form.h. A segment has many entries and exits, so it also keeps in the file the
// varying registers that none of its loops writes.

#include <map>
#include <set>

#include "translator/emit/emitter.h"

namespace ocelot::translator {

class SliceRegisters {
 public:
  /// `executedBlocks` are the region's basic blocks without those at which it only stops.
  SliceRegisters(Emitter& emitter, const BlockSet& executedBlocks, bool isSegment);

  /// Loads the variables of the live registers at the start of a slice, and clears the others.
  void restore(std::span<const Register> live);
  /// Stores the variables of the live registers to the register file.
  void save(std::span<const Register> live);

  /// Forgets the LLVM values of the previous basic block, which need not dominate the next.
  void beginBlock() { valuesInBlock_.clear(); }
  LaneValue read(const kernel::Value& value);
  /// With `keepsInactiveLanes` the write is a blend. The register is then always varying.
  void write(Register reg, const LaneValue& value, bool keepsInactiveLanes);
  /// Clears a register that no lane needs, so that LLVM does not keep its old value alive.
  void discard(Register reg);

  /// The warp's register file.
  llvm::Value* file() const { return file_; }
  /// Makes the register file hold all lanes of a matrix operation's source.
  void expandInFile(const kernel::Value& source);

 private:
  const Shape& shapeOf(Register reg) const { return emitter_.plan.divergence().shapeOf(reg); }
  /// Whether the register is a varying predicate, whose variable is a 32-bit mask.
  bool isMask(Register reg) const {
    return shapeOf(reg).isVarying() && shapeOf(reg).main.bits() == 1;
  }
  /// Calls `visit(type, byte offset in the slice's storage)` for each of a register's LaneGroups,
  /// the main term's first.
  template <class Visitor>
  void forEachGroup(Register reg, Visitor visit);
  /// Keeps the varying registers that are live at stops in the file, if no CPU could hold them all.
  void keepSavedInFile(BlockSet successors);
  void addVariables(Register reg);
  void addMatrixOperands(const Operation& operation);
  LaneValue assemble(Register reg, const LaneGroups& groups) const;
  LaneGroups loadGroups(Register reg);
  LaneGroups loadVariables(Register reg);
  /// The vector `active` in the active lanes, and the register's value in the others.
  llvm::Value* blend(Register reg, llvm::Value* active);
  void assign(Register reg, const LaneGroups& groups);
  void storeInFile(Register reg, llvm::Value* vector);

  Emitter& emitter_;
  bool isSegment_;
  unsigned storesInFile_ = 0;
  llvm::Value* file_ = nullptr;
  std::set<Register> keptInFile_;
  std::map<Register, LaneGroups> variables_;
  std::map<Register, LaneValue> valuesInBlock_;
};

}  // namespace ocelot::translator
