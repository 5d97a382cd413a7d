#include "base/error.h"
#include "base/files.h"
#include "base/format.h"
#include "base/strings.h"
#include "harness/input/decode.h"
#include "options.h"
#include "report/terminal_progress.h"
#include "report/transfer_report.h"

namespace sgemm {
namespace {

int64_t read_block_bytes(const Arguments& arguments) {
  const std::string text = arguments.get("size").value_or("1GiB");
  const std::optional<int64_t> bytes = parse_bytes(text);
  if (!bytes || *bytes < 4 || *bytes % 4 != 0) {
    throw InputError("--size must be a multiple of 4 bytes, such as 4096, 64MiB or 1GiB, not " +
                     quote(text));
  }
  return *bytes;
}

// The text of an earlier run's file, which answers the same question; or nothing if there is no
// file.
std::optional<std::string> finished_already(const std::string& path, const TransferStudy& asked) {
  std::error_code ignored;
  if (!is_ordinary_file(path) || std::filesystem::is_empty(path, ignored)) return {};
  std::string text = result_of([&] { return read_text_file(path); }).value_or("");
  const std::optional<TransferStudy> found = parse_transfers(text);
  if (!found) {
    throw InputError(formatted(
        "{} is not a finished file of sgemm transfer; name another, or replace it with --force",
        quote(path)));
  }
  if (found->device.name != asked.device.name || found->bytes != asked.bytes ||
      found->repeats != asked.repeats) {
    throw InputError(formatted(
        "{} holds {} runs of {} on {}; name another file, or replace it with --force", quote(path),
        found->repeats, format_bytes(double(found->bytes)), quote(found->device.name)));
  }
  return text;
}

}  // namespace

int transfer_command(const Words& words) {
  const Arguments arguments(
      "transfer [options]",
      {device_option(),
       {"", "size", "BYTES", "The size of the buffer, such as 64MiB (default: 1GiB)"},
       {"", "repeat", "N", "The number of runs of each strategy (default: 12)"},
       {"", "out", "FILE.json",
        "Also write the results; if the file already has them, only show them"},
       {"", "force", "", "Measure again, and replace that file"}},
      words);
  if (arguments.shows_help()) return kExitDone;
  require_only_options(arguments, "transfer", "give a size with --size, or a file with --out");
  const int64_t bytes = read_block_bytes(arguments);
  const int64_t repeats = parse_size(arguments.get("repeat").value_or("12"), "--repeat");
  const std::optional<std::string> path = arguments.get("out");
  if (path) require_writable(*path);
  const Settings settings = read_settings(arguments, {});

  TerminalProgress progress;
  if (path && !arguments.has("force")) {
    if (const auto text = finished_already(*path, {settings.device, bytes, repeats})) {
      progress.announce(
          formatted("{} already has these results, so nothing was measured; --force measures again",
                    quote(*path)));
      print(arguments.has("json") ? *text : format_transfers(parse_transfers(*text).value()));
      return kExitDone;
    }
  }
  const TransferStudy study = study_transfers(settings, bytes, repeats, progress);
  progress.clear();
  print(arguments.has("json") ? transfers_json(study) : format_transfers(study));
  if (path && study.passed()) write_file(*path, {transfers_json(study)});
  if (path && !study.passed())
    progress.announce(formatted("{} was not written, since a strategy failed", quote(*path)));
  return study.passed() ? kExitDone : kExitKernelFailed;
}

}  // namespace sgemm
