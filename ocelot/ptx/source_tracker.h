#pragma once

#include "ocelot/ptx/module.h"

namespace ocelot::ptx {

/// Whether a path is that of a header from the CUDA toolkit or the C++ library.
bool isToolkitHeader(std::string_view path);

/// Follows the `.loc` directives of one function, to say which line an instruction belongs to. Code
/// that was inlined from the toolkit's headers belongs to the user's line that called it.
class SourceTracker {
 public:
  explicit SourceTracker(const Module& module) : module_(module) {}

  void follow(const SourceMark& mark);

  /// Null if the PTX has no line information.
  const std::string* file() const { return fileOf(own_); }
  uint32_t line() const { return own_.line; }
  /// Whether even so there is no line of the user's.
  bool isInToolkit() const { return isInToolkit_; }
  /// The latest mark's own line, and then each call through which it was inlined.
  const std::vector<SourceLine>& inliningChain() const { return chain_; }
  const std::string* fileOf(const SourceLine& source) const;

 private:
  const Module& module_;
  std::map<SourceLine, std::vector<SourceLine>> chains_;
  std::vector<SourceLine> chain_;
  SourceLine own_;
  bool isInToolkit_ = false;
};

}  // namespace ocelot::ptx
