#include "ocelot/passes/interleave_local_memory.h"

#include "ocelot/passes/expression.h"

namespace ocelot::passes {
namespace {

using namespace kernel;

bool isLocalLoadOrStore(const Operation& operation) {
  return operation.space == Space::Local &&
         (operation.opcode() == Opcode::Ld || operation.opcode() == Opcode::St);
}

/// Every address on a thread's stack is computed from such a sum.
bool addsLocalStart(const Operation& operation) {
  return operation.opcode() == Opcode::Add &&
         operation.b() == Value::constant(window::kLocalStart, 32);
}

bool doStackAddressesEscape(const Kernel& kernel) {
  std::vector<Register> worklist;
  std::vector<std::vector<const Operation*>> users(kernel.registerBits.size());
  for (const BasicBlock& block : kernel.blocks) {
    for (const Operation& operation : block.operations) {
      if (addsLocalStart(operation)) worklist.push_back(operation.results[0]);
      const std::span<const Value> sources = isLocalLoadOrStore(operation)
                                                 ? operation.sourcesNamed(OperandName::Data)
                                                 : operation.sources;
      for (const Value& source : sources)
        if (!source.isConstant) users[source.reg()].push_back(&operation);
    }
  }
  while (!worklist.empty()) {
    const Register address = worklist.back();
    worklist.pop_back();
    for (const Operation* user : std::exchange(users[address], {})) {
      if (!user->isPure()) return true;
      if (user->opcode() != Opcode::Setp) worklist.push_back(user->results[0]);
    }
  }
  return false;
}

/// 0 if the kernel has no local loads or stores.
unsigned chooseWordSize(const Kernel& kernel) {
  bool areAllWide = true;
  unsigned widest = 0;
  for (const BasicBlock& block : kernel.blocks)
    for (const Operation& operation : block.operations)
      if (isLocalLoadOrStore(operation)) {
        areAllWide &= bytesOf(operation.type()) == sizeof(uint64_t);
        widest = std::max(widest, bytesOf(operation.type()));
      }
  return areAllWide ? widest : std::min(widest, 4U);
}

class LocalInterleaver {
 public:
  LocalInterleaver(Kernel& kernel, unsigned wordSize) : kernel_(kernel), wordSize_(wordSize) {}

  void run() {
    describeThread();
    for (BasicBlock& block : kernel_.blocks) {
      for (Operation& operation : block.operations) {
        origin_ = operation.origin;
        isLocalLoadOrStore(operation) ? rewrite(operation)
                                      : emitted_.push_back(std::move(operation));
      }
      block.operations = std::exchange(emitted_, {});
    }
  }

 private:
  void assign(Register target, const Expression& formula) {
    formula.emitInPlaceOf(copyOperation(target, kernel_.value(target), origin_), kernel_, emitted_);
  }

  Value compute(const Expression& formula) {
    const Register result = kernel_.newRegister(formula.bits());
    assign(result, formula);
    return kernel_.value(result);
  }

  void describeThread() {
    const auto read = [this](Input input) {
      return Expression(
          compute({{Opcode::ReadSpecial, Type::U32}, {constantOf(32, unsigned(input))}}));
    };
    const Expression thread = read(Input::ThreadIndex);
    Expression threads = read(Input::BlockSizeX);
    for (const Input axis : {Input::BlockSizeY, Input::BlockSizeZ}) threads = threads * read(axis);
    const Expression firstOfWarp(compute(thread & ~uint64_t{kWarpSize - 1}));
    lanes_ = compute(minimum(threads - firstOfWarp, kWarpSize));
    stackStart_ = compute(thread * kernel_.stackSize + window::kLocalStart);
    firstWord_ = compute(firstOfWarp * kernel_.stackSize + (thread - firstOfWarp) * wordSize_ +
                         window::kLocalStart);
  }

  /// An access like `original`, to `type` at `offset` in the thread's stack.
  Operation accessAt(const Operation& original, Type type, const Expression& offset) {
    const Expression lanes(lanes_);
    const Expression distance =
        bytesOf(type) == wordSize_
            ? offset * lanes
            : (offset & ~uint64_t{wordSize_ - 1}) * lanes + (offset & (wordSize_ - 1));
    Operation access{
        original.mnemonic, {}, {compute(Expression(firstWord_) + distance)}, 0, Space::Local,
        original.origin};
    access.mnemonic.setType(0, type);
    return access;
  }

  void rewrite(const Operation& access) {
    const Expression start(compute(Expression(access.address()) - Expression(stackStart_)));
    auto offset = uint64_t(access.offset);
    const bool splitsElements = bytesOf(access.type()) > wordSize_;
    const Type type = splitsElements ? Type::U32 : access.type();
    const auto next = [&] {
      return accessAt(access, type, start + std::exchange(offset, offset + bytesOf(type)));
    };
    const auto load = [&](Register target) {
      emitted_.push_back(next());
      emitted_.back().results = {target};
      return Expression(kernel_.value(target));
    };
    const auto store = [&](const Value& value) {
      emitted_.push_back(next());
      emitted_.back().sources.push_back(value);
    };
    for (const Register result : access.results) {
      const Expression low = load(splitsElements ? kernel_.newRegister(32) : result);
      if (splitsElements)
        assign(result, resize(low, 64) | resize(load(kernel_.newRegister(32)), 64) << 32);
    }
    for (const Value& element : access.sourcesNamed(OperandName::Data)) {
      store(splitsElements ? compute(resize(Expression(element), 32)) : element);
      if (splitsElements) store(compute(resize(Expression(element) >> 32, 32)));
    }
  }

  Kernel& kernel_;
  unsigned wordSize_;
  std::vector<Operation> emitted_;
  uint32_t origin_ = 0;
  Value lanes_;       ///< The threads in this one's warp
  Value stackStart_;  ///< As PTX sees it
  Value firstWord_;   ///< Where that word really is
};

}  // namespace

void interleaveLocalMemory(Kernel& kernel) {
  const unsigned wordSize = chooseWordSize(kernel);
  if (wordSize != 0 && !doStackAddressesEscape(kernel)) LocalInterleaver(kernel, wordSize).run();
}

}  // namespace ocelot::passes
