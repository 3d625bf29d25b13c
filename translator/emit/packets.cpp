// LLVM lowers one wide interleaving shuffle by permuting every source for every result. The
// conversions here are networks instead: one step moves whole blocks of 128 bits, and the others
// stay within such blocks, where every CPU needs one instruction for each register. Four fields of
// floats take three instructions for each register with AVX2, and two with SSE or NEON. AVX-512
// permutes whole registers, so it needs no step for the blocks, and also takes two.

#include "translator/emit/packets.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Module.h>

#include <bit>

#include "translator/emit/fence.h"

namespace ocelot::translator {
namespace {

using llvm::Value;
using Vectors = llvm::SmallVector<Value*, 8>;

constexpr llvm::StringLiteral kJoinPrefix = "packets.join";
constexpr llvm::StringLiteral kFieldPrefix = "packets.field";

bool isPlaceholder(const llvm::Function& function) {
  return function.getName().starts_with(kJoinPrefix) ||
         function.getName().starts_with(kFieldPrefix);
}

Value* callPlaceholder(llvm::IRBuilder<>& builder, llvm::StringRef prefix, llvm::Type* result,
                       llvm::ArrayRef<Value*> arguments) {
  std::string name;
  llvm::raw_string_ostream(name) << prefix << *arguments[0]->getType() << *result;
  llvm::SmallVector<llvm::Type*, 8> types;
  for (const Value* argument : arguments) types.push_back(argument->getType());
  llvm::FunctionCallee placeholder = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      name, llvm::FunctionType::get(result, types, false));
  auto* function = llvm::cast<llvm::Function>(placeholder.getCallee());
  function->setDoesNotAccessMemory();
  function->setDoesNotThrow();
  function->setWillReturn();
  return builder.CreateCall(placeholder, arguments);
}

llvm::CallInst* asCallOf(llvm::StringRef prefix, Value* value) {
  auto* call = llvm::dyn_cast<llvm::CallInst>(value);
  const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  return callee != nullptr && callee->getName().starts_with(prefix) ? call : nullptr;
}

unsigned countIn(const Value* whole, const llvm::Type* part) {
  return unsigned(whole->getType()->getPrimitiveSizeInBits() / part->getPrimitiveSizeInBits());
}

class Transposer {
 public:
  Transposer(llvm::IRBuilder<>& builder, const Value* field, unsigned count, bool permutesPairs)
      : builder_(builder),
        lanes_(lengthOf(field)),
        count_(count),
        fieldBits_(field->getType()->getScalarSizeInBits()),
        blockLength_(permutesPairs ? lanes_ : 128 / fieldBits_),
        isInteger_(field->getType()->isIntOrIntVectorTy()) {}

  Value* field(Value* packets, unsigned index) {
    if (llvm::Type* words = wordsOfPackets())
      return builder_.CreateTrunc(
          builder_.CreateLShr(builder_.CreateBitCast(packets, words), uint64_t{index} * fieldBits_),
          words->getWithNewBitWidth(fieldBits_));
    if (!hasNetwork())
      return builder_.CreateShuffleVector(packets, llvm::createStrideMask(index, count_, lanes_));
    Vectors rows;
    for (unsigned row = 0; row < count_; ++row)
      rows.push_back(shuffle(packets, packets, lanes_, [&](unsigned at) {
        return (at / blockLength_ * count_ + row) * blockLength_ + at % blockLength_;
      }));
    for (; rows.size() > 1; index /= 2) {
      for (size_t row = 0; row < rows.size(); row += 2)
        rows[row / 2] = unzip(rows[row], rows[row + 1], index % 2);
      rows.resize(rows.size() / 2);
    }
    return rows[0];
  }

  Value* join(const Vectors& fields) {
    if (llvm::Type* words = wordsOfPackets()) {
      Value* joined = llvm::Constant::getNullValue(words);
      for (uint64_t shift = 0; Value* field : fields)
        joined = builder_.CreateOr(builder_.CreateShl(builder_.CreateZExt(field, words),
                                                      std::exchange(shift, shift + fieldBits_)),
                                   joined);
      return asElementsOf(builder_, joined, fields[0]->getType());
    }
    if (!hasNetwork())
      return builder_.CreateShuffleVector(llvm::concatenateVectors(builder_, fields),
                                          llvm::createInterleaveMask(lanes_, count_));
    Value* rows = llvm::concatenateVectors(builder_, rowsOf(fields));
    return shuffle(rows, rows, lanes_ * count_, [&](unsigned at) {
      const unsigned block = at / blockLength_;
      return block % count_ * lanes_ + block / count_ * blockLength_ + at % blockLength_;
    });
  }

 private:
  /// The type of the packets, if each is a 16-bit or 32-bit word, whose fields need only shifts.
  llvm::Type* wordsOfPackets() const {
    const unsigned bits = count_ * fieldBits_;
    return isInteger_ && (bits == 16 || bits == 32)
               ? llvm::FixedVectorType::get(builder_.getIntNTy(bits), lanes_)
               : nullptr;
  }

  bool hasNetwork() const { return fieldBits_ >= 32 && std::has_single_bit(count_); }

  /// Without the fence, LLVM would merge the steps into the wide shuffle again.
  Value* shuffle(Value* a, Value* b, unsigned length, llvm::function_ref<unsigned(unsigned)> from) {
    llvm::SmallVector<int, 128> mask;
    for (unsigned at = 0; at < length; ++at) mask.push_back(int(from(at)));
    return fenced(builder_, builder_.CreateShuffleVector(a, b, mask));
  }

  /// In each block, the even or the odd elements of `a` and then those of `b`.
  Value* unzip(Value* a, Value* b, unsigned parity) {
    const unsigned half = blockLength_ / 2;
    return shuffle(a, b, lanes_, [&](unsigned at) {
      return at / half % 2 * lanes_ + at / blockLength_ * blockLength_ + at % half * 2 + parity;
    });
  }

  /// In each block, elements of `a` and of `b` in turn, from its lower or its upper half.
  Value* zip(Value* a, Value* b, unsigned half) {
    return shuffle(a, b, lanes_, [&](unsigned at) {
      return at % 2 * lanes_ + at / blockLength_ * blockLength_ +
             (half * blockLength_ + at % blockLength_) / 2;
    });
  }

  /// The inverse of the unzipping in `field`.
  Vectors rowsOf(const Vectors& fields) {
    if (fields.size() == 1) return fields;
    std::array<Vectors, 2> byParity;
    for (size_t index = 0; index < fields.size(); ++index)
      byParity.at(index % 2).push_back(fields[index]);
    const Vectors even = rowsOf(byParity[0]);
    const Vectors odd = rowsOf(byParity[1]);
    Vectors rows;
    for (size_t row = 0; row < fields.size(); ++row)
      rows.push_back(zip(even[row / 2], odd[row / 2], row % 2));
    return rows;
  }

  llvm::IRBuilder<>& builder_;
  unsigned lanes_;
  unsigned count_;
  unsigned fieldBits_;
  unsigned blockLength_;  ///< The elements within which the steps of the network stay
  bool isInteger_;
};

bool hasSeveralWords(const PacketField& field, const llvm::CallInst& call) {
  const unsigned bits = call.getType()->getScalarSizeInBits();
  return call.getType()->isIntOrIntVectorTy() && bits < 32 && field.count * bits > 32 &&
         std::has_single_bit(field.count);
}

/// Transposes whole words, for which every CPU has shuffles, and shifts the field out of its word.
Value* fieldOfWord(llvm::IRBuilder<>& builder, const PacketField& field, llvm::Type* type,
                   bool permutesPairs) {
  const unsigned bits = type->getScalarSizeInBits();
  llvm::Type* words = type->getWithNewBitWidth(32);
  Value* word =
      Transposer(builder, llvm::PoisonValue::get(words), field.count * bits / 32, permutesPairs)
          .field(asElementsOf(builder, field.packets, words), field.index * bits / 32);
  return builder.CreateTrunc(builder.CreateLShr(word, field.index * bits % 32), type);
}

Value* shufflesFor(llvm::CallInst& call, bool permutesPairs) {
  llvm::IRBuilder<> builder(&call);
  if (const auto field = asField(&call); field && hasSeveralWords(*field, call))
    return fieldOfWord(builder, *field, call.getType(), permutesPairs);
  if (const auto field = asField(&call))
    return Transposer(builder, &call, field->count, permutesPairs)
        .field(asElementsOf(builder, field->packets, call.getType()), field->index);
  const Vectors fields(call.args());
  return Transposer(builder, fields[0], call.arg_size(), permutesPairs).join(fields);
}

}  // namespace

unsigned lengthOf(const Value* vector) {
  return llvm::cast<llvm::FixedVectorType>(vector->getType())->getNumElements();
}

Value* subvectorOf(llvm::IRBuilder<>& builder, Value* vector, unsigned first, unsigned length) {
  if (length == lengthOf(vector)) return vector;
  return builder.CreateShuffleVector(vector, llvm::createSequentialMask(first, length, 0));
}

Value* joinFields(llvm::IRBuilder<>& builder, llvm::ArrayRef<Value*> fields) {
  const auto count = unsigned(fields.size());
  if (count == 1) return fields[0];
  return callPlaceholder(builder, kJoinPrefix,
                         llvm::FixedVectorType::get(fields[0]->getType()->getScalarType(),
                                                    count * lengthOf(fields[0])),
                         fields);
}

Value* fieldOf(llvm::IRBuilder<>& builder, Value* packets, unsigned index, llvm::Type* type) {
  if (packets->getType() == type) return packets;
  return callPlaceholder(builder, kFieldPrefix, type, {packets, builder.getInt32(index)});
}

Value* asElementsOf(llvm::IRBuilder<>& builder, Value* packets, llvm::Type* field) {
  llvm::Type* element = field->getScalarType();
  return builder.CreateBitCast(packets,
                               llvm::FixedVectorType::get(element, countIn(packets, element)));
}

llvm::CallInst* asJoin(Value* value) { return asCallOf(kJoinPrefix, value); }

std::optional<PacketField> asField(Value* value) {
  const llvm::CallInst* call = asCallOf(kFieldPrefix, value);
  if (call == nullptr) return std::nullopt;
  return PacketField{
      call->getArgOperand(0),
      unsigned(llvm::cast<llvm::ConstantInt>(call->getArgOperand(1))->getZExtValue()),
      countIn(call->getArgOperand(0), call->getType())};
}

void lowerPacketConversions(llvm::Module& module, bool permutesPairs) {
  for (llvm::Function& function : llvm::make_early_inc_range(module)) {
    if (!isPlaceholder(function)) continue;
    for (llvm::User* user : llvm::make_early_inc_range(function.users())) {
      auto* call = llvm::cast<llvm::CallInst>(user);
      if (!call->use_empty()) call->replaceAllUsesWith(shufflesFor(*call, permutesPairs));
      call->eraseFromParent();
    }
    function.eraseFromParent();
  }
}

}  // namespace ocelot::translator
