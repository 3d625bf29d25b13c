// `mma` and `wmma.mma`, whose matrices are all in registers.

#include "emulator/instructions/matrix/warp_product.h"

#include "emulator/instructions/matrix/general_product.h"
#include "emulator/instructions/matrix/product.h"

namespace ocelot::emulator {
namespace {

/// Whether writing D tile by tile could overwrite a part of C that is still to be read.
bool overwritesOtherPartOfC(const Operation& operation, const MmaFragments& fragments) {
  const size_t firstOfC = fragments.a.registers() + fragments.b.registers();
  for (size_t index = 0; index < fragments.c.registers(); ++index) {
    const kernel::Value& c = operation.sources[firstOfC + index];
    const auto written = std::ranges::find(operation.results, c.reg());
    if (!c.isConstant && written != operation.results.end() &&
        (written != operation.results.begin() + ptrdiff_t(index) ||
         fragments.c.type() != fragments.d.type()))
      return true;
  }
  return false;
}

bool hasMicroKernel(const Operation& operation, const MmaFragments& fragments) {
  const Type d = fragments.d.type();
  const bool hasOwnRounding = d == Type::F64
                                  ? roundingOf(operation.mnemonic) != Rounding::NearestEven
                                  : isFloat(d) && operation.has(Modifier::Satfinite);
  return !hasOwnRounding && fragments.a.products() == 1 &&
         !overwritesOtherPartOfC(operation, fragments);
}

unsigned scalesPerLineOf(const Operation& operation) {
  if (!operation.has(Modifier::BlockScale)) return 0;
  if (operation.has(Modifier::KindMxf8f6f4)) return 1;
  return operation.has(Modifier::ScaleVec4) ? 4 : 2;
}

ProductForm formOf(const Operation& operation, const MmaFragments& fragments) {
  return {.a = fragments.a.type(),
          .b = fragments.b.type(),
          .c = fragments.c.type(),
          .d = fragments.d.type(),
          .rowTiles = fragments.a.rows() / kTileLines,
          .columnTiles = fragments.b.columns() / kTileLines,
          .depthTiles = fragments.b.distinctRegisters() * kTileLines / fragments.b.columns(),
          .saturates = operation.has(Modifier::Satfinite),
          .isXor = operation.has(Modifier::Xor),
          .isSparse = fragments.isSparse(),
          .scalesPerLine = scalesPerLineOf(operation)};
}

struct WarpProduct {
  explicit WarpProduct(const Operation& operation)
      : fragments(operation),
        form(formOf(operation, fragments)),
        kernel(hasMicroKernel(operation, fragments) ? fastestMicroKernelsFor(form).single
                                                    : nullptr) {}

  static const WarpProduct& of(const Issue& issue) {
    return *static_cast<const WarpProduct*>(issue.instruction->details);
  }

  ProductOperands registersIn(const Issue& issue) const {
    const Operand* a = issue.instruction->sources;
    const Operand* b = a + fragments.a.registers();
    return {.a = {a, issue.registers},
            .b = {b, issue.registers},
            .c = {b + fragments.b.registers(), issue.registers},
            .d = {issue.instruction->results, issue.registers}};
  }

  MmaFragments fragments;
  ProductForm form;
  MicroKernel kernel;  ///< Null if there is none
};

/// Reads the scales of A's 16 rows or of B's 8 columns. `source` is the position of their register,
/// which a byte selector and a thread selector follow. Of four lanes, the selected one has a column
/// of B, and the selected two have rows r and r + 8 of A.
void readScales(const Issue& issue, unsigned count, size_t source, std::span<LineScales> lines) {
  const auto lanesPerQuad = unsigned(lines.size() / kTileLines);
  const auto byte = unsigned(issue.read(source + 1, 0));
  const auto thread = unsigned(issue.read(source + 2, 0));
  if (byte >= 4 || byte % count != 0 || thread >= 4 / lanesPerQuad)
    Issuer{issue}.fail("has the invalid selectors {{{}, {}}} for the scales of {}", byte, thread,
                       lanesPerQuad == 2 ? 'A' : 'B');
  const auto* words = issue.source<uint32_t>(source);
  for (unsigned line = 0; line < lines.size(); ++line)
    lines[line] = decodeScales(
        words[line % kTileLines * 4 + thread * lanesPerQuad + line / kTileLines] >> (8 * byte),
        count, issue.operation().type(4));
}

void multiplyDense(const Issue& issue) {
  requireWholeWarp(issue);
  const WarpProduct& product = WarpProduct::of(issue);
  product.kernel(product.form, product.registersIn(issue));
}

void multiplyAny(const Issue& issue) {
  requireWholeWarp(issue);
  const WarpProduct& product = WarpProduct::of(issue);
  const ProductForm& form = product.form;
  ProductOperands operands = product.registersIn(issue);
  size_t source = product.fragments.metadataSource();
  RowMetadata metadata;
  if (form.isSparse) {
    metadata =
        metadataInLanes(form, issue.source<uint32_t>(source), *issue.source<uint32_t>(source + 1));
    operands.metadata = metadata.data();
    source += 2;
  }
  std::array<LineScales, size_t{2} * kTileLines> scalesOfA;
  std::array<LineScales, kTileLines> scalesOfB;
  if (form.scalesPerLine != 0) {
    readScales(issue, form.scalesPerLine, source, scalesOfA);
    readScales(issue, form.scalesPerLine, source + 3, scalesOfB);
    operands.scalesOfA = scalesOfA.data();
    operands.scalesOfB = scalesOfB.data();
  }
  if (product.kernel != nullptr) return multiply(issue, form, product.kernel, operands);
  const std::optional<TensorCore> core = tensorCoreFor(issue, form);
  multiplyByElements(product.fragments, form, operands, core ? &*core : nullptr,
                     roundingOf(issue.operation().mnemonic));
}

/// The products of one operation, in parts whose factors fit in the micro-kernel's buffer.
class WarpBatch {
 public:
  WarpBatch(const Operation& operation, size_t count, size_t chainLength)
      : fragments_(operation),
        form_(formOf(operation, fragments_)),
        kernel_(fastestMicroKernelsFor(form_).batch),
        chainLength_(chainLength) {
    const size_t sizeOfA = size_t{fragments_.a.rows()} * fragments_.a.columns();
    const size_t sizeOfB = size_t{fragments_.b.rows()} * fragments_.b.columns();
    for (size_t index = 0; index < count; ++index) {
      if (parts_.empty() || (parts_.back().a.size() + chainLength) * sizeOfA +
                                    (parts_.back().b.size() + chainLength) * sizeOfB >
                                kMaxBatchElements)
        parts_.emplace_back();
      addProduct(operation, index * (operation.sources.size() / count),
                 index * fragments_.d.registers());
    }
    for (Part& part : parts_)
      std::ranges::sort(part.terms, {}, [](const ProductBatch::Term& term) {
        return std::pair(term.a[0], term.d);
      });
  }

  static void run(const Issue& issue) {
    requireWholeWarp(issue);
    const auto& self = *static_cast<const WarpBatch*>(issue.instruction->details);
    for (const Part& part : self.parts_)
      self.kernel_(self.form_,
                   {self.chainLength_, part.a.data(), part.a.size(), part.b.data(), part.b.size(),
                    part.terms.data(), part.terms.size()},
                   {issue.instruction->sources, issue.registers},
                   {issue.instruction->results, issue.registers});
  }

 private:
  struct Part {
    std::vector<size_t> a, b;
    std::vector<ProductBatch::Term> terms;
  };

  /// Adds the product whose operands start at this source and this result to the last part.
  void addProduct(const Operation& operation, size_t source, size_t result) {
    Part& part = parts_.back();
    for (size_t column = 0; column < form_.columnTiles; ++column) {
      ProductBatch::Term term{};
      size_t next = source;
      for (size_t link = 0; link < chainLength_; ++link) {
        term.a[link] = indexAmong(part.a, operation, next, fragments_.a);
        next += fragments_.a.registers();
        term.b[link] =
            indexAmong(part.b, operation, next, fragments_.b) * form_.columnTiles + column;
        next += fragments_.b.registers();
      }
      term.c = next + column * form_.tilesInColumn(form_.c);
      term.d = result + column * form_.tilesInColumn(form_.d);
      part.terms.push_back(term);
    }
  }

  /// Adds the fragment that starts at this source, unless `factors` has one of the same registers.
  static size_t indexAmong(std::vector<size_t>& factors, const Operation& operation, size_t start,
                           const Fragment& fragment) {
    const auto registersAt = [&](size_t first) {
      return std::span(operation.sources).subspan(first, fragment.distinctRegisters());
    };
    const auto index = size_t(std::ranges::find_if(factors,
                                                   [&](size_t other) {
                                                     return std::ranges::equal(registersAt(other),
                                                                               registersAt(start));
                                                   }) -
                              factors.begin());
    if (index == factors.size()) factors.push_back(start);
    return index;
  }

  MmaFragments fragments_;
  ProductForm form_;
  BatchKernel kernel_;
  size_t chainLength_;
  std::vector<Part> parts_;
};

}  // namespace

DetailedHandler warpBatchHandler(const Operation& operation, size_t count, size_t chainLength) {
  return {WarpBatch::run, std::make_shared<const WarpBatch>(operation, count, chainLength)};
}

DetailedHandler warpProductHandler(const Operation& operation, bool isExact) {
  const auto product = std::make_shared<const WarpProduct>(operation);
  const bool isPlain = product->kernel != nullptr && !isExact && !product->form.isSparse &&
                       product->form.scalesPerLine == 0;
  return {isPlain ? multiplyDense : multiplyAny, product};
}

}  // namespace ocelot::emulator
