#include "base/error.h"
#include "base/format.h"
#include "base/strings.h"
#include "options.h"

namespace sgemm {

// The shards' own command does the rest, with their notes in place of a device.
int merge_command(const Words& words) {
  namespace fs = std::filesystem;
  const Arguments arguments(
      "merge DIR... [options]\n\nJoins the parts that grade, tune or bench made with --shard, and "
      "writes what one run would have.\nEach DIR is the --out folder of a shard. Merging needs no "
      "device.",
      {{"", "out", "DIR", "The folder for the results (default: the first DIR)"}}, words);
  if (arguments.shows_help()) return kExitDone;
  if (arguments.positional().empty())
    throw InputError("give the --out folders of the shards, as in: sgemm merge results");
  Shards notes;
  for (const std::string& folder : arguments.positional())
    std::ranges::move(find_notes(folder), std::back_inserter(notes));
  require_whole_set(notes);
  if (!arguments.has("out") && read_note(arguments.positional()[0]))
    throw InputError("give a folder for the results with --out");

  const ShardNote& first = notes.front();
  fs::path out = read_folder(arguments, arguments.positional()[0]);
  // Their paths start where they ran; on another machine, that is taken to be here.
  std::error_code elsewhere;
  if (fs::is_directory(first.working_folder, elsewhere) &&
      !fs::equivalent(first.working_folder, ".", elsewhere)) {
    out = fs::absolute(out);
    for (ShardNote& note : notes) note.folder = fs::absolute(note.folder);
    fs::current_path(first.working_folder);
  }
  Words again = first.words;
  again.insert(again.end(), {"--out", out});
  if (arguments.has("json")) again.emplace_back("--json");
  if (first.command == "grade") return grade_command(again, &notes);
  if (first.command == "tune") return tune_command(again, &notes);
  if (first.command == "bench") return bench_command(again, &notes);
  throw InputError(formatted(
      "the shards were made by the command {}, which this sgemm does not know; use a newer one",
      quote(first.command)));
}

}  // namespace sgemm
