#pragma once

#include "engine/profile/profile.h"
#include "probe/explained_case.h"
#include "report/table.h"

namespace sgemm {

struct ExplainResults {
  std::optional<Profile> profile;
  bool from_file = false;  // whether the cases are those of a file, even if it has only one
  std::vector<ExplainedCase> cases;
};

// The machine and the kernel that a case was explained for, in words.
std::string explain_conditions(const ExplainResults& results, const ExplainedCase& explained);
// A row for each strategy of a single case, or else for the recommended one of each case.
TextRows explain_table(const ExplainResults& results);
std::vector<std::string> explain_verdict(const ExplainResults& results);

std::string format_explanation(const ExplainResults& results);
std::string explanation_json(const ExplainResults& results);
// A row for each case, with the figures of its recommended strategy.
std::string explanation_csv(const ExplainResults& results);
std::string roofline_page(const ExplainResults& results);

}  // namespace sgemm
