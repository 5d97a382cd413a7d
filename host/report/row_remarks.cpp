#include "report/row_remarks.h"

#include <algorithm>

#include "base/format.h"
#include "base/strings.h"
#include "report/table.h"

namespace sgemm {
namespace {

using TiedGroup = std::set<std::string>;

// Each tie that no group has yet starts one, which takes in every row that is tied with all of it.
std::vector<TiedGroup> tied_groups(const ShapeResults& shape) {
  std::vector<TiedGroup> groups;
  for (const Outcome& first : shape.outcomes) {
    for (const std::string& second : shape.tied_with(first)) {
      const auto has_both = [&](const TiedGroup& group) {
        return group.contains(first.kernel) && group.contains(second);
      };
      if (std::ranges::any_of(groups, has_both)) continue;
      TiedGroup group = {first.kernel, second};
      for (const Outcome& other : shape.outcomes) {
        const Texts ties = shape.tied_with(other);
        if (std::ranges::includes(TiedGroup(ties.begin(), ties.end()), group))
          group.insert(other.kernel);
      }
      groups.push_back(std::move(group));
    }
  }
  return groups;
}

template <class Test>
bool has_row_that(const Results& results, const Test& holds) {
  return std::ranges::any_of(results.shapes, [&](const ShapeResults& shape) {
    return std::ranges::any_of(shape.outcomes,
                               [&](const Outcome& outcome) { return holds(shape, outcome); });
  });
}

}  // namespace

bool has_ties(const Results& results) {
  return has_row_that(results, [](const ShapeResults& shape, const Outcome& outcome) {
    return !shape.tied_with(outcome).empty();
  });
}

std::string tie_letters(const ShapeResults& shape, const Outcome& outcome) {
  constexpr size_t kLetters = 26;
  const std::vector<TiedGroup> groups = tied_groups(shape);
  Texts letters;
  for (size_t i = 0; i < groups.size(); i++) {
    if (groups[i].contains(outcome.kernel))
      letters.emplace_back(1 + i / kLetters, char('a' + i % kLetters));
  }
  return join(letters, ",");
}

std::string describe_steps(const Outcome& outcome) {
  Texts parts;
  for (const StepShare& step : outcome.steps) {
    const std::string share = percentage(step.share, 0);
    parts.push_back(parts.empty() ? formatted("{} takes {} of the time", step.entry, share)
                                  : formatted("{} {}", step.entry, share));
  }
  if (parts.size() > 1) parts.back().insert(0, "and ");
  return join(parts, ", ");
}

std::string row_legend(const Results& results) {
  std::string legend;
  if (has_ties(results))
    legend += formatted(
        "Rows{} that share a letter are tied: their times differ by less than the noise.\n",
        results.shapes.size() > 1 ? " of one shape" : "");
  if (has_row_that(results, [&](const ShapeResults&, const Outcome& outcome) {
        return results.only_reported.contains(outcome.kernel);
      }))
    legend +=
        "Rows named FILE:ENTRY are a file's other kernels, and do not change the exit code; "
        "--entry runs one alone.\n";
  return legend;
}

}  // namespace sgemm
