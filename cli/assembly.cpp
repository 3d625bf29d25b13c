#include "cli/assembly.h"

#include <fmt/core.h>

#include <set>

#include "cli/listed_lines.h"
#include "ocelot/support/demangle.h"

namespace ocelot::cli {
namespace {

using translator::Note;

std::string_view textOf(Note note) {
  switch (note) {
  case Note::LaneByLane: return "gathers or scatters, lane by lane";
  case Note::LaneByLaneIfIrregular: return "goes lane by lane, unless its addresses are regular";
  case Note::CallsEmulator: return "calls the emulator";
  case Note::None: break;
  }
  return "";
}

class Annotator {
 public:
  Annotator(const kernel::Kernel& kernel, const ptx::Program& program)
      : kernel_(kernel), lines_(kernel, program) {}

  void add(const translator::ListedFunction& function) {
    text_ += fmt::format("\n{}:\n", demangle(function.name));
    kernel::Origin shown;
    for (const auto& [offset, instruction, isCallOrGather, origin, note] : function.instructions) {
      if (origin) show(kernel_.origins[*origin], shown);
      const bool isNoted = origin && note != Note::None && isCallOrGather;
      if (isNoted) notes_.emplace(*origin, note);
      text_ += isNoted ? fmt::format("{:10x}  {}  ; {}\n", offset, instruction, textOf(note))
                       : fmt::format("{:10x}  {}\n", offset, instruction);
    }
  }

  std::string finish() {
    if (!notes_.empty()) text_ += "\n; Slow places:\n";
    for (const auto& [origin, note] : notes_)
      text_ += fmt::format(";   {} {}\n", kernel_.describe(origin), textOf(note));
    return std::move(text_);
  }

 private:
  void show(const kernel::Origin& origin, kernel::Origin& shown) {
    if (origin.sourceLine != 0 &&
        (origin.sourceLine != shown.sourceLine || origin.sourceFile != shown.sourceFile)) {
      const std::string& path = kernel_.sourceFiles[origin.sourceFile];
      text_ += fmt::format("; {}:{}: {}\n", path.substr(path.rfind('/') + 1), origin.sourceLine,
                           lines_.sourceLine(origin));
    }
    if (origin.ptxLine != shown.ptxLine)
      text_ += fmt::format(";   PTX line {}: {}\n", origin.ptxLine, lines_.ptxLine(origin));
    shown = origin;
  }

  const kernel::Kernel& kernel_;
  ListedLines lines_;
  std::set<std::pair<uint32_t, Note>> notes_;
  std::string text_;
};

}  // namespace

std::string annotate(const std::vector<translator::ListedFunction>& functions,
                     const kernel::Kernel& kernel, const ptx::Program& program) {
  Annotator annotator(kernel, program);
  for (const translator::ListedFunction& function : functions) annotator.add(function);
  return annotator.finish();
}

}  // namespace ocelot::cli
