#include "intake/roster/moodle_status.h"

#include <algorithm>

#include "base/strings.h"
#include "intake/download/names.h"

namespace sgemm::grader {
namespace {

// A draft is "(not submitted)", but has files.
bool says_nothing_submitted(const std::string& state) {
  return !contains(state, "(") &&
         (contains(state, "없") ||
          has_word(state, {"no", "keine", "geen", "pas", "non", "aucun", "sin", "sense", "cap",
                           "mancante", "nessuna", "nao", "nenhum", "nenhuma"}));
}

// Unlike the date of an extension, it has no year.
bool is_span_of_time(const std::string& part) {
  const auto numbers = numbered_words(part);
  return !numbers.empty() &&
         std::ranges::none_of(numbers, [](const auto& number) { return number.second >= 1900; });
}

bool says_late(const std::string& part) {
  return contains(part, "늦") ||
         has_word(part, {"late", "spat", "spater", "verspatet", "laat", "retard", "despues",
                         "retraso", "tarde", "tard", "ritardo", "atrasado", "atrasada", "atraso"});
}

bool says_early(const std::string& part) {
  return contains(part, "일찍") || has_word(part, {"early", "fruh", "fruher", "vroeg", "avance",
                                                   "antes", "abans", "anticipo", "adiantado"});
}

}  // namespace

MoodleStatus read_moodle_status(const std::string& cell) {
  const std::vector<std::string> parts =
      split(replaced(replaced(cell, " – ", "\n"), " - ", "\n"), '\n');
  MoodleStatus status{cell, says_nothing_submitted(parts[0])};
  // The time that follows "No submission" is how long the work is overdue.
  for (size_t i = 1; i < parts.size() && !status.nothing_submitted; i++) {
    if (!is_span_of_time(parts[i]) || says_early(parts[i])) continue;
    (says_late(parts[i]) ? status.late : status.may_be_late) = true;
  }
  return status;
}

bool moodle_says_no(const std::string& cell) {
  return is_among(squeezed(cell),
                  {"no", "nein", "nee", "non", "não", "아니오", "아니요", "nej", "nei", "nie", "ne",
                   "ei", "nem", "hayır", "нет", "いいえ", "否"});
}

bool moodle_reads_date(const std::string& cell) {
  return std::ranges::all_of(words_of(cell), [](const std::string& word) {
    return is_number(word) || word.ends_with("day") ||
           is_among(word, {"am", "pm", "january", "february", "march", "april", "may", "june",
                           "july", "august", "september", "october", "november", "december"});
  });
}

}  // namespace sgemm::grader
