#include <algorithm>

#include "base/digest.h"
#include "base/files.h"
#include "base/format.h"
#include "base/strings.h"
#include "harness/input/decode.h"
#include "intake/download/names.h"
#include "intake/roster/enrolment_steps.h"

namespace sgemm::grader {
namespace {

void hand_to(Enrolled& student, Submission submission, const Match& match) {
  Submission& own = student.submission;
  if (own.origins.empty()) {
    submission.id = own.id;
    submission.name = own.name;
    own = std::move(submission);
    student.matched_by = match.how;
    student.is_matched_by_group = match.by == Match::By::group;
    return;
  }
  // Canvas's numbers say which of a group's uploads is the latest.
  const bool are_uploads = match.by == Match::By::group && student.is_matched_by_group &&
                           submission.platform == Platform::canvas &&
                           own.platform == Platform::canvas;
  if (!are_uploads) {
    own.may_be_anothers |= match.by == Match::By::name || match.by == Match::By::part;
    own.doubts.push_back(
        formatted("both {} and {} match this student, and are taken as one submission",
                  own.origins[0], submission.origins[0]));
  }
  merge_into(own, std::move(submission));
}

std::string code_digest(const Submission& submission) {
  std::vector<std::string> parts;
  for (const SubmittedFile& file : submission.files) {
    const Entry& entry = file.entry;
    if (!FileName(entry.path).is_source()) continue;
    const bool is_on_disk = entry.kind == Entry::Kind::file && entry.size <= kLargestTextBytes &&
                            access(entry.on_disk.c_str(), R_OK) == 0;
    parts.push_back(is_on_disk ? read_file(entry.on_disk, kLargestTextBytes)
                               : file.bytes.value_or(""));
  }
  std::ranges::sort(parts);
  return digest(parts);
}

// What one member has handed in goes to the others.
void share_in_group(const std::string& group, const std::set<size_t>& members,
                    std::vector<Enrolled>& students) {
  std::vector<size_t> authors;
  std::set<std::string> versions;
  for (const size_t i : members) {
    const Submission& submission = students[i].submission;
    if (submission.origins.empty()) continue;
    const bool is_seen =
        !authors.empty() && students[authors[0]].submission.origins == submission.origins;
    if (is_seen) continue;
    if (authors.size() == 1) versions.insert(code_digest(students[authors[0]].submission));
    if (!authors.empty()) versions.insert(code_digest(submission));
    authors.push_back(i);
  }
  if (authors.empty()) return;
  const Submission work = students[authors[0]].submission;
  for (const size_t i : members) {
    Submission& own = students[i].submission;
    if (own.origins.empty()) hand_to(students[i], work, {{}, Match::By::group, "group " + group});
    own.group = group;
    if (versions.size() > 1)
      own.doubts.push_back(
          formatted("the members of the group {} have handed in different work", group));
  }
}

std::string without_guessed_letters(std::string name) {
  std::erase_if(name, [](unsigned char byte) { return byte >= 0x80; });
  return name;
}

class AuthorFinder {
 public:
  AuthorFinder(const std::vector<Submission>& submissions, const std::vector<Student>& students,
               const Matcher& matcher)
      : students_(students), matcher_(matcher) {
    for (const Submission& submission : submissions) {
      for (const std::string& word : words_of(submission.name, Accents::stripped))
        word_counts_[word]++;
    }
  }

  Authors authors_of(const Submission& submission) const {
    Authors authors = matcher_.authors_of(submission.label());
    if (!authors.are_found()) return authors;
    if (const std::string& guess = submission.guessed_encoding; !guess.empty()) {
      Label rest = submission.label();
      rest.name = without_guessed_letters(rest.name);
      const Match sure = matcher_.authors_of(rest).match;
      const bool needs_no_name =
          sure.students == authors.match.students && sure.by != Match::By::name;
      authors.doubt = needs_no_name ? "" : doubt_on_guess(guess);
    }
    if (authors.doubt.empty() && authors.match.by == Match::By::part)
      authors.doubt = doubt_on_part(submission.name, students_[*authors.match.students.begin()]);
    return authors;
  }

  Stray stray(const Submission& submission, const std::string& origin,
              const Authors& authors) const {
    std::string reason = submission.anonymous
                             ? "Canvas's anonymous grading hides whose work this is"
                         : !authors.match.students.empty()
                             ? "the name could mean " + matcher_.ids_of(authors.match.students)
                             : "the name matches nobody on the roster";
    if (!submission.guessed_encoding.empty())
      reason += "; " + doubt_on_guess(submission.guessed_encoding);
    // A number that the platform's own table lacks is of someone outside the class.
    const bool is_outsider = submission.platform != Platform::none && !submission.anonymous &&
                             !submission.number.empty() &&
                             submission.platform == students_[0].platform;
    return {origin, reason,
            !is_outsider && !is_in_plain_backup_folder(submission.name + "/", true)};
  }

 private:
  // "ann-lee" is not ann's just because no Ann Lee is on the roster.
  std::string doubt_on_part(const std::string& name, const Student& student) const {
    const std::string own =
        squeezed(student.name + " " + join(student.keys, " "), Accents::stripped);
    std::string strange;
    for (const std::string& word : words_of(name, Accents::stripped)) {
      constexpr size_t kFewestDigits = 4;
      const bool has_digits = !numbered_words(word).empty();
      if (has_digits && word.size() >= kFewestDigits && contains(own, word)) return "";
      const bool is_common =
          word_counts_.at(word) > 1 ||
          is_among(word, {"kernel", "sgemm", "gemm", "matmul", "hw", "homework", "assignment",
                          "lab", "submission", "final", "main", "master"});
      if (!has_digits && !is_common && word.size() > 1 && !contains(own, word)) strange = word;
    }
    return strange.empty()
               ? ""
               : formatted("only a part of the entry's name matches this student, and {} does not",
                           quote(strange));
  }

  const std::vector<Student>& students_;
  const Matcher& matcher_;
  std::map<std::string, int> word_counts_;  // in the names of the entries
};

}  // namespace

bool hand_to_authors(std::vector<Submission> submissions, const std::vector<Student>& students,
                     const Matcher& matcher, const Claims& claims, Enrolment& enrolment) {
  const AuthorFinder finder(submissions, students, matcher);
  std::vector<std::pair<size_t, std::string>> displaced;
  bool has_unknown_group = false;
  for (Submission& submission : submissions) {
    const Authors authors = finder.authors_of(submission);
    has_unknown_group |= authors.is_unknown_group && submission.platform == Platform::canvas;
    std::set<size_t> claimants;
    for (const std::string& origin : submission.origins) {
      if (const auto claim = claims.find(origin); claim != claims.end())
        claimants.insert(claim->second.begin(), claim->second.end());
    }
    for (const size_t i : claimants)
      hand_to(enrolment.students[i], submission, {{}, Match::By::override, "an override"});
    if (!authors.are_found()) {
      if (!claimants.empty()) continue;
      for (const std::string& origin : submission.origins)
        enrolment.strays.push_back(finder.stray(submission, origin, authors));
      continue;
    }
    // An override adds a partner to work whose author is certain, and otherwise moves it.
    const bool is_certain = authors.doubt.empty() && (authors.match.by == Match::By::number ||
                                                      authors.match.by == Match::By::group);
    submission.may_be_anothers |= !authors.doubt.empty();
    if (!authors.doubt.empty())
      submission.doubts.push_back(formatted("{} was matched with this student, but {}",
                                            submission.origins[0], authors.doubt));
    for (const size_t i : authors.match.students) {
      if (claimants.contains(i)) continue;
      if (claimants.empty() || is_certain) {
        hand_to(enrolment.students[i], submission, authors.match);
      } else {
        displaced.emplace_back(i, submission.origins[0]);
      }
    }
  }
  for (const auto& [group, members] : matcher.members())
    share_in_group(group, members, enrolment.students);
  for (const auto& [i, origin] : displaced) {
    Submission& own = enrolment.students[i].submission;
    if (own.origins.empty())
      own.doubts.push_back(origin +
                           " matches this student, but an override gives it to another student");
  }
  return has_unknown_group;
}

std::string doubt_on_guess(const std::string& encoding) {
  return formatted(
      "the encoding of the entry's name was guessed to be {}; give --names-encoding to confirm "
      "that, or to name the right encoding, such as CP850, CP949 or GBK",
      encoding);
}

}  // namespace sgemm::grader
