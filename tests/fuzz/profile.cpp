// The reader of profiles and findings, and each report that is made from what it reads.

#include "cli/report/aggregator.h"
#include "cli/report/csv.h"
#include "cli/report/page/page.h"
#include "cli/report/summary.h"
#include "cli/report/trace.h"
#include "fuzz.h"
#include "ocelot/support/files.h"

void ocelot::test::consume(std::string_view input) {
  static const TemporaryFolder folder;
  const std::string path = folder / "profile.jsonl";
  writeFile(path, input);
  const cli::RunTotals run = cli::readRun({path}, true);
  summarize(run);
  kernelsAsCsv(run);
  pageDataOf(run);
  writeTrace(folder / "trace.json", {path}, run);
}
