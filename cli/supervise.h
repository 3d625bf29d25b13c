#pragma once

#include <functional>

#include "cli/command_line.h"
#include "ocelot/support/child_process.h"

namespace ocelot::cli {

/// The syntax of a command that runs a program: its own options, and then those of `run`.
Syntax syntaxForRunning(std::string command, std::string summary, std::vector<Option> own = {});

/// Sets the environment so that the program's CUDA calls come to Ocelot. Throws UsageError if there
/// is no program, and CannotRun if it could not be started.
void prepareToRun(const Syntax& syntax, const CommandLine& line);

/// The file that a shell would run for this word, or the word if there is none.
std::string findProgram(const std::string& word);

struct CannotRun : std::runtime_error {
  CannotRun(const std::string& program, std::error_code cause);

  int status;  ///< As a shell would give
};

/// Starts the program and waits for it, calling `meanwhile` every few milliseconds. Signals that
/// are sent to this process go on to the program. Throws CannotRun.
ChildProcess::Ending supervise(const std::vector<std::string>& words,
                               const std::function<void()>& meanwhile = {});

/// The program's exit status. If a signal killed it, this process dies of the same.
int endLike(const ChildProcess::Ending& ending);

}  // namespace ocelot::cli
