#include "ocelot/ptx/source_tracker.h"

namespace ocelot::ptx {

bool isToolkitHeader(std::string_view path) {
  // NVIDIA's installers and conda use the first layout, wheels the next, and Debian `/usr/include`.
  constexpr auto kMarks = std::to_array<std::string_view>(
      {"-linux/include/", "/bin/../include/", "/nvidia/cu", "/cuda/include/", "/usr/include/",
       "/include/cccl/", "/include/cub/", "/include/thrust/", "/include/cuda/", "/include/c++/"});
  return std::ranges::any_of(
      kMarks, [path](std::string_view mark) { return path.find(mark) != std::string_view::npos; });
}

const std::string* SourceTracker::fileOf(const SourceLine& source) const {
  const auto found = module_.sourceFiles.find(source.file);
  return found != module_.sourceFiles.end() ? &found->second : nullptr;
}

void SourceTracker::follow(const SourceMark& mark) {
  constexpr size_t kDeepest = 64;
  if (mark.source.line == 0) return;  // Code that the compiler made up stays with what precedes it
  chain_ = {mark.source};
  if (!mark.inlinedFunction.empty()) {
    const auto& callers = chains_.try_emplace(mark.inlinedAt, 1, mark.inlinedAt).first->second;
    chain_.insert(chain_.end(), callers.end() - ptrdiff_t(std::min(callers.size(), kDeepest)),
                  callers.end());
  }
  chains_[mark.source] = chain_;
  const auto users = std::ranges::find_if(chain_, [this](const SourceLine& source) {
    return fileOf(source) == nullptr || !isToolkitHeader(*fileOf(source));
  });
  isInToolkit_ = users == chain_.end();
  own_ = isInToolkit_ ? chain_.front() : *users;
}

}  // namespace ocelot::ptx
