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
// These two keep the work for each submission the same in a class of any size.
constexpr size_t kMostIndexEntries = 5000;
constexpr size_t kMostCandidates = 20;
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
  explicit CopyFinder(const Grades& grades) : works_(works_of(grades)) {
    std::vector<std::vector<uint64_t>> winnowed;
    for (size_t i = 0; i < works_.size(); i++) {
      const std::vector<uint64_t> grams = k_grams(works_[i]->code);
      winnowed.push_back(winnow(grams));
      // Of all k-grams, as a common one may be the least of its window in only a few texts.
      for (const uint64_t gram : grams) {
        Holders& holders = holders_[gram];
        if (std::exchange(holders.last, i) != i) holders.count++;
      }
    }
    if (grades.rubric.handout) {
      for (const uint64_t gram : k_grams(grades.rubric.handout->text())) holders_.erase(gram);
    }
    for (const std::vector<uint64_t>& hashes : winnowed) add_to_index(hashes);
  }

  std::vector<NearCopy> find() const {
    std::set<std::pair<size_t, size_t>> pairs;
    std::vector<double> scratch(works_.size());
    for (size_t i = 0; i < works_.size(); i++) {
      for (const size_t other : candidates_for(i, scratch)) pairs.insert(std::minmax(i, other));
    }
    std::vector<Match> matches;
    for (const auto& [first, second] : pairs) {
      const double share = share_of(first, second);
      if (share >= kLeastShare) matches.push_back({first, second, share});
    }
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
                        {shared_lines(a.code, b.code), shared_lines(b.code, a.code)}});
    }
    return copies;
  }

 private:
  struct Holders {
    size_t count = 0;
    size_t last = SIZE_MAX;
  };
  struct Print {
    uint64_t hash;
    double weight;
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
    const size_t most = std::max(works_.size() / 2, kFewHolders);
    return found == holders_.end() || found->second.count > most ? 0
                                                                 : weight_for(found->second.count);
  }

  void add_to_index(const std::vector<uint64_t>& hashes) {
    std::vector<Print> prints;
    double total = 0;
    for (const uint64_t hash : hashes) {
      const double weight = weight_of(hash);
      if (weight == 0) continue;
      prints.push_back({hash, weight});
      total += weight;
      index_[hash].push_back(prints_.size());
    }
    prints_.push_back(std::move(prints));
    totals_.push_back(std::max(total, kFewestPrints * weight_for(2)));
  }

  // The works that have most of its rarest prints. `shared` is all zeros between calls.
  std::vector<size_t> candidates_for(size_t work, std::vector<double>& shared) const {
    std::vector<Print> prints = prints_[work];
    std::ranges::stable_sort(prints, std::greater(), &Print::weight);
    std::vector<size_t> others;
    size_t entries = 0;
    for (size_t i = 0; i < prints.size() && entries < kMostIndexEntries; i++) {
      for (const size_t other : index_.at(prints[i].hash)) {
        if (shared[other] == 0) others.push_back(other);
        shared[other] += prints[i].weight;
        entries++;
      }
    }
    std::vector<std::pair<double, size_t>> ranked;
    for (const size_t other : others) {
      const double weight = std::exchange(shared[other], 0);
      if (other != work && !works_[work]->is_in_team_of(*works_[other]))
        ranked.emplace_back(-weight / std::min(totals_[work], totals_[other]), other);
    }
    others.resize(std::min(ranked.size(), kMostCandidates));
    std::partial_sort(ranked.begin(), ranked.begin() + std::ssize(others), ranked.end());
    for (size_t i = 0; i < others.size(); i++) others[i] = ranked[i].second;
    return others;
  }

  // Of the smaller, so that adding code hides nothing.
  double share_of(size_t first, size_t second) const {
    double shared = 0;
    auto theirs = prints_[second].begin();
    for (const Print& print : prints_[first]) {
      while (theirs != prints_[second].end() && theirs->hash < print.hash) ++theirs;
      if (theirs != prints_[second].end() && theirs->hash == print.hash) shared += print.weight;
    }
    return shared / std::min(totals_[first], totals_[second]);
  }

  std::set<size_t> shared_lines(const std::string& code, const std::string& other) const {
    const std::vector<uint64_t> grams = k_grams(other);
    const std::unordered_set<uint64_t> theirs(grams.begin(), grams.end());
    return lines_matching(
        code, [&](uint64_t gram) { return theirs.contains(gram) && weight_of(gram) > 0; });
  }

  std::vector<const Grade*> works_;
  std::vector<std::vector<Print>> prints_;  // of each work, by ascending hash
  std::vector<double> totals_;              // their weight
  std::unordered_map<uint64_t, Holders> holders_;
  std::unordered_map<uint64_t, std::vector<size_t>> index_;  // the works that have each print
};

}  // namespace

std::vector<NearCopy> find_near_copies(const Grades& grades) { return CopyFinder(grades).find(); }

}  // namespace sgemm::grader
