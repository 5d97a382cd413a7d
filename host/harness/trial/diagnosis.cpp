#include "harness/trial/diagnosis.h"

#include <algorithm>

#include "base/format.h"
#include "base/strings.h"
#include "harness/source/suspects.h"
#include "harness/trial/candidates.h"

namespace sgemm {
namespace {

// Puts a pattern into words, and looks for its line.
class PatternReader {
 public:
  PatternReader(const Pattern& pattern, const Shape& shape, const Candidate& candidate,
                const Launch& launch)
      : pattern_(pattern),
        shape_(shape),
        source_(candidate.source),
        launch_(launch),
        text_(compiled_text(candidate)),
        body_(text_, launch.signature.entry),
        matrix_(name_of(pattern.matrix)) {}

  Diagnosis read() const {
    switch (pattern_.kind) {
      case Pattern::Kind::stride:
        return wrong_stride();
      case Pattern::Kind::transposed:
        return transposed();
      case Pattern::Kind::transposed_tiles:
        return at(pattern_.matrix == kC ? group_offset() : nullptr, MistakeKind::swapped_blocks,
                  formatted("Each {0}x{0} tile of {1} is transposed: the two local ids change "
                            "places between where it is loaded and where it is used.",
                            pattern_.size, matrix_));
      case Pattern::Kind::other_block:
        return at(group_offset(), MistakeKind::swapped_blocks,
                  pattern_.matrix == kC
                      ? "Each block of C holds what belongs across the diagonal: the store takes "
                        "the two group ids the other way round from the loads."
                      : formatted("A work-group loads the wrong block of {}: its index takes the "
                                  "group id of the other dimension.",
                                  matrix_));
      case Pattern::Kind::exchanged_limits:
        return at(nullptr, MistakeKind::swapped_blocks,
                  "Only a square corner of C is written. Rows go up to M and columns up to N, in "
                  "the tests as in the grid.");
      case Pattern::Kind::doubled_offset:
        return offset_twice();
      case Pattern::Kind::missing_terms:
        return at(
            loop_bound(body_, parameter("K")), MistakeKind::dropped_tile,
            formatted("The sum over K stops early: with K = {} it lacks its last {}. Check "
                      "the loop's bound, and round the number of tiles up.",
                      shape_.k, pattern_.size == 1 ? "term" : counted(pattern_.size, "term")));
      case Pattern::Kind::missing_last_tile:
        return at(nullptr, MistakeKind::dropped_tile,
                  formatted("On {}, what lies past the last whole multiple of {} in C is never "
                            "written. Round the number of tiles up, and store only inside C.",
                            to_string(shape_), pattern_.size));
      case Pattern::Kind::carried_sum:
        return at(first_sum(body_), MistakeKind::sum_not_reset,
                  formatted("It is never reset, so each {0} starts from the last one's sum. Set it "
                            "to zero inside the loop, for each {0}.",
                            pattern_.size > 0 ? "tile" : "element"));
      case Pattern::Kind::added_to_c:
        return at(first_read(body_, parameter("C")), MistakeKind::sum_not_reset,
                  "C is assumed to be zero. It is not cleared for you: sum in a variable, and "
                  "assign that to C.");
      case Pattern::Kind::holes:
        // Too small a work-group leaves holes too, so the text must bear the mistake out.
        if (Diagnosis found = offset_twice(); !found.place.empty()) return found;
        break;
      case Pattern::Kind::none:
        break;
    }
    return find_unset_sum(source_, text_, launch_.signature.entry);
  }

 private:
  Diagnosis at(const Token* token, MistakeKind mistake, std::string detail) const {
    return {mistake, std::move(detail), place_of(token, text_, source_)};
  }

  // The kernel's name for A, M and the like, or "".
  std::string_view parameter(std::string_view role) const {
    const size_t index = std::ranges::find(launch_.arguments, role) - launch_.arguments.begin();
    const std::vector<Parameter>& parameters = launch_.signature.parameters;
    return index < parameters.size() ? std::string_view(parameters[index].name) : "";
  }

  std::string_view pointer() const { return parameter({&matrix_, 1}); }

  // The size that the pattern has for a stride, and where. Of two equal sizes, the text decides.
  std::pair<std::string, const Token*> stride() const {
    std::vector<std::string> equal;
    for (const auto& [role, size] : {std::pair{"M", shape_.m}, {"N", shape_.n}, {"K", shape_.k}}) {
      if (size != pattern_.size) continue;
      if (const Token* token = stride_in(body_, pointer(), parameter(role))) return {role, token};
      equal.emplace_back(role);
    }
    return {join(equal, " or "), nullptr};
  }

  Diagnosis wrong_stride() const {
    const bool by_columns = launch_.by_columns[pattern_.matrix];
    const char meant = (by_columns ? "MKM" : "KNN")[pattern_.matrix];
    const auto [used, token] = stride();
    // A row's offset that counts twice looks like a stride of twice the size.
    if (Diagnosis twice = offset_twice(); token == nullptr && !twice.place.empty()) return twice;
    return at(
        token, MistakeKind::wrong_stride,
        formatted("The index into {0} steps by {1} from one {2} to the next, but a {2} of {0} "
                  "has {3} elements.",
                  matrix_, used, by_columns ? "column" : "row", meant));
  }

  Diagnosis transposed() const {
    const Token* token = nullptr;
    for (const char* role : {"M", "N", "K", "lda", "ldb", "ldc"}) {
      if (token == nullptr) token = stride_in(body_, pointer(), parameter(role));
    }
    if (pattern_.matrix == kC) {
      return at(token, MistakeKind::transposed_result,
                "What belongs in row i and column j of C is stored in row j and column i.");
    }
    return at(token, MistakeKind::swapped_blocks,
              formatted("{0} is read as if it were transposed: its index has the row where the "
                        "column belongs.",
                        matrix_));
  }

  const Token* group_offset() const {
    std::vector<std::string_view> others = {parameter("A"), parameter("B"), parameter("C")};
    std::erase(others, pointer());
    return own_offset(body_, pointer(), others);
  }

  Diagnosis offset_twice() const {
    std::set<std::string_view> sizes;
    for (const Parameter& each : launch_.signature.parameters) {
      if (each.space == AddressSpace::value) sizes.insert(each.name);
    }
    return at(doubled_offset(body_, sizes), MistakeKind::offset_twice,
              "A tile's offset goes into an index that already holds it, so parts of a matrix are "
              "skipped. Note that get_global_id includes the work-group's offset.");
  }

  const Pattern& pattern_;
  const Shape& shape_;
  const Source& source_;
  const Launch& launch_;
  std::string text_;
  Outline body_;
  char matrix_;
};

}  // namespace

Diagnosis diagnose_pattern(const Pattern& pattern, const Shape& shape, const Candidate& candidate,
                           const Launch& launch) {
  // Such a kernel was never meant for the shape.
  if (takes_one_size(launch.arguments) && (shape.m != shape.k || shape.n != shape.k)) return {};
  return PatternReader(pattern, shape, candidate, launch).read();
}

Diagnosis diagnose_edges(const Candidate& candidate, const Launch& launch) {
  const Diagnosis early =
      find_early_return(candidate.source, compiled_text(candidate), launch.signature.entry);
  return early.found() ? early : missing_edge_check("");
}

Diagnosis find_early_return(const Source& source, std::string_view text, std::string_view entry) {
  const Outline body(text, entry);
  const Token* token = return_before_barrier(body);
  if (token == nullptr) return {};
  return {MistakeKind::early_return,
          "Work-items past the edge must still load (zeros) and reach every barrier; only their "
          "store is left out.",
          place_of(token, text, source)};
}

Diagnosis find_unset_sum(const Source& source, std::string_view text, std::string_view entry) {
  const Outline body(text, entry);
  const Token* token = unset_sum(body);
  if (token == nullptr) return {};
  return {MistakeKind::sum_not_reset,
          formatted("{} is added to before anything sets it. Set it to zero first.",
                    quote(token->text)),
          place_of(token, text, source)};
}

}  // namespace sgemm
