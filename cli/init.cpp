#include "arguments.h"
#include "base/error.h"
#include "base/files.h"
#include "base/format.h"
#include "base/strings.h"
#include "publish/kit.h"
#include "report/json_report.h"

namespace sgemm {

int init_command(const Words& words) {
  namespace fs = std::filesystem;
  const Arguments arguments(
      "init [DIR] [options]\n\nWrites a starter assignment into DIR (default: assignment). It "
      "overwrites nothing.",
      {{"", "host", "", "Students also hand in their host code, for which it adds a skeleton"}},
      words);
  if (arguments.shows_help()) return kExitDone;
  if (arguments.positional().size() > 1) throw InputError("give one folder, as in: sgemm init HW5");
  const fs::path folder = arguments.positional().empty() ? "assignment" : arguments.positional()[0];
  if (!can_write_in(folder))
    throw InputError(
        formatted("cannot write in {}; name a folder of your own", quote(folder.string())));
  const std::vector<grader::Packed> files = grader::starter_files(arguments.has("host"));
  std::vector<std::string> names;
  for (const grader::Packed& file : files) {
    if (is_name_taken(folder / file.path))
      throw InputError(quote((folder / file.path).string()) +
                       " is there already; name another folder");
    names.push_back(file.path);
  }
  create_folder(folder);
  for (const grader::Packed& file : files) {
    write_file(folder / file.path, {file.bytes});
    std::error_code ignored;  // some file systems have no modes
    if (file.executable)
      fs::permissions(folder / file.path,
                      fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
                      fs::perm_options::add, ignored);
  }
  const std::string place = one_line(folder.string());
  print(arguments.has("json")
            ? written_json(folder, names)
            : formatted("Wrote {} in {}.\n\nEdit the rubric, and hand the folder out. Students "
                        "check their work with ./check.sh.\n"
                        "Then: sgemm grade DOWNLOAD --rubric {} --out results\n",
                        join(names, ", "), place, one_line((folder / "rubric.toml").string())));
  return kExitDone;
}

}  // namespace sgemm
