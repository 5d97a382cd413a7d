#include "score/near_copies.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "intake/code/winnowing.h"

namespace sgemm::grader {
namespace {

constexpr size_t kMostPairs = 250;
constexpr double kLeastShare = 0.3;
// So that one ring of copies does not fill the list.
constexpr size_t kMostPartners = 5;
// What more than this many have is an idiom in a class of any size. It also bounds the work.
constexpr size_t kMostHolders = 50;
// What no more than this many have is evidence, even where they are most of a small class.
constexpr size_t kFewHolders = 3;
// Code with less of its own than this many rare fingerprints may match by chance, so it counts as
// having that much.
constexpr double kFewestPrints = 10;

// A team's members hold one piece of work, and the first stands for them.
std::vector<const Grade*> works_of(const Grades& grades) {
  std::vector<const Grade*> works;
  std::set<std::pair<std::vector<std::string>, std::string>> seen;
  for (const Grade& grade : grades.submissions) {
    if (grade.code.empty()) continue;
    const auto team = grade.group.empty() ? grade.origins : std::vector{grade.group};
    if (team.empty() || seen.emplace(team, grade.fingerprint).second) works.push_back(&grade);
  }
  return works;
}

class CopyFinder {
 public:
  explicit CopyFinder(const Grades& grades) : works_(works_of(grades)), prints_(works_.size()) {
    for (size_t i = 0; i < works_.size(); i++) {
      const std::vector<KGram> grams = k_grams(works_[i]->code);
      prints_[i] = winnow(grams);
      // Of all k-grams, as a common one may be the least of its window in only a few texts.
      for (const KGram& gram : grams) {
        Holders& holders = holders_[gram.hash];
        if (std::exchange(holders.last, i) != i) holders.count++;
      }
    }
    if (grades.rubric.handout) {
      for (const KGram& gram : k_grams(grades.rubric.handout->text())) holders_.erase(gram.hash);
    }
    for (size_t i = 0; i < works_.size(); i++) index_work(i);
  }

  std::vector<NearCopy> find() const {
    std::vector<Match> matches;
    std::vector<double> shared(works_.size());
    for (size_t i = 0; i < works_.size(); i++) add_matches(i, shared, matches);
    std::ranges::stable_sort(matches, std::greater(), &Match::share);
    std::vector<NearCopy> copies;
    std::vector<size_t> partners(works_.size());
    for (const auto& [first, second, share] : matches) {
      if (copies.size() == kMostPairs) break;
      if (std::min(partners[first], partners[second]) >= kMostPartners) continue;
      partners[first]++;
      partners[second]++;
      const Grade& a = *works_[first];
      const Grade& b = *works_[second];
      copies.push_back({{a.id, b.id},
                        std::round(1000 * share) / 1000,
                        {matching_lines(a.code, b.code), matching_lines(b.code, a.code)}});
    }
    return copies;
  }

 private:
  struct Holders {
    size_t count = 0;
    size_t last = SIZE_MAX;
  };
  struct Match {
    size_t first;
    size_t second;
    double share;
  };

  double weight_for(size_t holders) const {
    return std::log(double(works_.size() + 1) / double(std::max<size_t>(holders, 2)));
  }

  // The rarer, the more; and 0 for what is no evidence.
  double weight_of(uint64_t hash) const {
    const auto found = holders_.find(hash);
    const size_t most = std::clamp(works_.size() / 2, kFewHolders, kMostHolders);
    return found == holders_.end() || found->second.count > most ? 0
                                                                 : weight_for(found->second.count);
  }

  void index_work(size_t work) {
    std::erase_if(prints_[work], [&](uint64_t print) { return weight_of(print) == 0; });
    double total = 0;
    for (const uint64_t print : prints_[work]) {
      total += weight_of(print);
      index_[print].push_back(work);
    }
    totals_.push_back(std::max(total, kFewestPrints * weight_for(2)));
  }

  // With the later works. `shared` is scratch space, and all zeros between calls.
  void add_matches(size_t work, std::vector<double>& shared, std::vector<Match>& matches) const {
    std::vector<size_t> others;
    for (const uint64_t print : prints_[work]) {
      const double weight = weight_of(print);
      for (const size_t other : index_.at(print)) {
        if (other <= work) continue;
        if (shared[other] == 0) others.push_back(other);
        shared[other] += weight;
      }
    }
    for (const size_t other : others) {
      // Of the smaller, so that adding code hides nothing.
      const double share =
          std::exchange(shared[other], 0) / std::min(totals_[work], totals_[other]);
      if (share >= kLeastShare && !works_[work]->is_in_team_of(*works_[other]))
        matches.push_back({work, other, share});
    }
  }

  std::set<size_t> matching_lines(const std::string& code, const std::string& other) const {
    std::unordered_set<uint64_t> theirs;
    for (const KGram& gram : k_grams(other)) theirs.insert(gram.hash);
    std::set<size_t> lines;
    for (const KGram& gram : k_grams(code)) {
      if (!theirs.contains(gram.hash) || weight_of(gram.hash) == 0) continue;
      for (size_t line = gram.first_line; line <= gram.last_line; line++) lines.insert(line);
    }
    return lines;
  }

  std::vector<const Grade*> works_;
  std::vector<std::vector<uint64_t>> prints_;  // of each work
  std::vector<double> totals_;                 // their weight
  std::unordered_map<uint64_t, Holders> holders_;
  std::unordered_map<uint64_t, std::vector<size_t>> index_;  // the works that have each print
};

}  // namespace

std::vector<NearCopy> find_near_copies(const Grades& grades) { return CopyFinder(grades).find(); }

}  // namespace sgemm::grader
