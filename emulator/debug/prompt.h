#pragma once

#include "emulator/debug/breakpoints.h"
#include "emulator/debug/console.h"
#include "emulator/debug/inspector.h"

namespace ocelot::emulator::debug {

/// What lasts from launch to launch.
struct Session {
  explicit Session(const std::string& script) : console(script) {}

  Console console;
  StopPoints points;
  bool stopsAtFindings = true;
  std::string lastCommand;
};

/// How far to run, unless something else stops the launch first.
struct Goal {
  enum class Kind : uint8_t {
    None,
    Detach,  ///< There are no more commands
    Start,   ///< The first instruction of any thread
    Block,   ///< The same in the thread's block
    Instruction,
    Line,
    LineOfFrame,
    Return,
  };

  Kind kind = Kind::None;
  ThreadId thread{};
  uint32_t origin = 0;  ///< With `stack`, where the thread stood
  std::vector<SourceFrame> stack{};
};

/// Carries out commands while a launch stands still.
class Prompt {
 public:
  Prompt(Session& session, Threads& threads, BreakpointSites& sites, const check::MemoryMap& memory,
         uint64_t launchNumber)
      : session_(session),
        threads_(threads),
        sites_(sites),
        inspector_(threads, memory),
        launchNumber_(launchNumber) {}

  /// Shows where the thread stands, and returns once a command lets the launch go on.
  Goal run(std::optional<ThreadId> focus);

 private:
  struct Line {
    std::string format;  ///< What follows a slash
    std::string arguments;
  };
  struct Command;

  static std::span<const Command> commands();
  void execute(const std::string& text);
  void showPlace();

  void help(const Line& line);
  void quit(const Line& line);
  void resume(const Line& line);
  template <Goal::Kind Kind>
  void advance(const Line& line);
  void addBreakpoint(const Line& line);
  void addWatchpoint(const Line& line);
  void remove(const Line& line);
  void chooseFindings(const Line& line);
  void chooseBlock(const Line& line);
  void chooseThread(const Line& line);
  void chooseWarp(const Line& line);
  void chooseLane(const Line& line);
  void choose(ThreadId thread);
  void print(const Line& line) { say(inspector_.print(line.format, line.arguments)); }
  void examine(const Line& line) { say(inspector_.examine(line.format, line.arguments)); }
  void backtrace(const Line& line);
  void list(const Line& line);
  void disassemble(const Line& line);
  void info(const Line& line);
  std::string describeWarp(unsigned warp, std::string_view indent) const;
  void showPoints() const;

  Session& session_;
  Threads& threads_;
  BreakpointSites& sites_;
  Inspector inspector_;
  uint64_t launchNumber_;
  std::optional<Goal> goal_;
};

}  // namespace ocelot::emulator::debug
