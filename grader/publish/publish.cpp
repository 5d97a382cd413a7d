#include <set>

#include "core/digest.h"
#include "core/files.h"
#include "core/format.h"
#include "core/strings.h"
#include "publish/reports.h"

namespace sgemm::grader {
namespace {

constexpr std::string_view kPageMark = R"(<meta name="generator" content="sgemm grade">)";

// Fit for any file system and for a link, and different for each id whatever its letter case.
std::string page_name(const std::string& id, std::set<std::string>& taken) {
  constexpr size_t kLongestName = 120;
  const bool keeps_letters = printable(id) == id;
  std::string name;
  for (const unsigned char c : id.substr(0, kLongestName))
    name += std::isalnum(c) != 0 || c == '-' || c == '_' || (c == '.' && !name.empty()) ||
                    (c >= 0x80 && keeps_letters)
                ? char(c)
                : '_';
  while (!is_utf8(name)) name.pop_back();
  if (name.starts_with('-')) name[0] = '_';
  if (!taken.insert(lowercase(name)).second) name += "-" + digest({id}).substr(0, 8);
  return name + ".html";
}

// A page of ours for a student who is no longer in the class could be sent out by mistake.
void remove_other_pages(const std::filesystem::path& folder, const std::set<std::string>& pages) {
  constexpr uintmax_t kLargestPage = 4 * kMebibyte;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    if (entry.path().extension() != ".html" || pages.contains(entry.path().filename())) continue;
    if (entry.file_size(error) <= kLargestPage &&
        contains(read_file(entry.path(), kLargestPage), kPageMark))
      std::filesystem::remove(entry.path(), error);
  }
}

}  // namespace

void publish(Grades& grades, const Gradebook* gradebook, const std::filesystem::path& folder) {
  if (gradebook != nullptr)
    write_file(folder / kGradebookFile, {fill_gradebook(*gradebook, grades)});
  create_folder(folder / "feedback");
  std::set<std::string> taken;
  std::set<std::string> pages;
  for (Grade& grade : grades.submissions)
    grade.page = "feedback/" + *pages.insert(page_name(grade.id, taken)).first;
  remove_other_pages(folder / "feedback", pages);
  for (const Grade& grade : grades.submissions)
    write_file(folder / grade.page, {feedback_page(grade, grades)});
  write_file(folder / "index.html", {class_page(grades)});
  write_file(folder / "grades.csv", {grades_csv(grades)});
  write_file(folder / "grades.json", {grades_json(grades)});
}

}  // namespace sgemm::grader
