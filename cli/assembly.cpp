#include "cli/assembly.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "ocelot/support/demangle.h"
#include "ocelot/support/error.h"
#include "ocelot/support/files.h"
#include "ocelot/support/text.h"

namespace ocelot::cli {
namespace {

using translator::Note;
using Lines = std::vector<std::string>;

std::string_view textOf(Note note) {
  switch (note) {
  case Note::LaneByLane: return "gathers or scatters, lane by lane";
  case Note::LaneByLaneIfIrregular: return "goes lane by lane, unless its addresses are regular";
  case Note::CallsEmulator: return "calls the emulator";
  case Note::None: break;
  }
  return "";
}

/// The program may have been built elsewhere.
Lines sourceIfThere(const std::string& path) try {
  return linesOf(readFile(path));
} catch (const InputError&) {
  return {};
}

/// Counted from 1, and without its indentation. One that is missing is empty.
std::string lineAt(const Lines& lines, size_t number) {
  std::string line(number - 1 < lines.size() ? trimmed(lines[number - 1]) : "");
  std::ranges::replace(line, '\t', ' ');
  return line;
}

class Annotator {
 public:
  Annotator(const kernel::Kernel& kernel, const ptx::Program& program)
      : kernel_(kernel), program_(program) {}

  void add(const translator::ListedFunction& function) {
    text_ += fmt::format("\n{}:\n", demangle(function.name));
    kernel::Origin shown;
    for (const auto& [offset, instruction, isCall, origin, note] : function.instructions) {
      if (origin) show(kernel_.origins[*origin], shown);
      const bool isNoted = origin && note != Note::None && isCall;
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
      if (!sources_.contains(path)) sources_.emplace(path, sourceIfThere(path));
      text_ += fmt::format("; {}:{}: {}\n", path.substr(path.rfind('/') + 1), origin.sourceLine,
                           lineAt(sources_.at(path), origin.sourceLine));
    }
    const uint32_t module = kernel_.scopes[origin.scope].module;
    if (!modules_.contains(module))
      modules_.emplace(module, linesOf(program_.moduleOf({module}).text()));
    if (origin.ptxLine != shown.ptxLine)
      text_ += fmt::format(";   PTX line {}: {}\n", origin.ptxLine,
                           lineAt(modules_.at(module), origin.ptxLine));
    shown = origin;
  }

  const kernel::Kernel& kernel_;
  const ptx::Program& program_;
  std::map<uint32_t, Lines> modules_;
  std::map<std::string, Lines> sources_;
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
