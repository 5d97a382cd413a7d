#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace sgemm {

// Which files in a folder of results are as sgemm wrote them. Their names are from that folder.
class OutputLedger {
 public:
  enum class State {
    absent,
    ours,
    unproven,  // we wrote a file of that name, but cannot tell if it has been edited
    foreign,   // or edited
  };

  // Tells by its bytes what a file is that the ledger does not list: results may have no ledger, or
  // one that is younger than some of their files.
  using Recogniser = std::function<State(const std::string& name, const std::string& bytes)>;

  // Throws InputError.
  OutputLedger(std::filesystem::path folder, Recogniser recognise);

  State state_of(const std::string& name) const;

  // Throws InputError if any of them is foreign.
  void require_own(std::vector<std::string> names) const;

  // Each is written atomically, and a stop midway leaves every one of them known as ours. Throws
  // MachineError.
  void write(const std::vector<std::pair<std::string, std::string>>& files);
  // The file stays unproven, whatever the recogniser says later.
  void note_unproven(const std::string& name) { digests_[name].clear(); }
  // Removes the file, unless it has been edited.
  void remove(const std::string& name);
  // Renames the file to an unused name, and returns that name.
  std::string set_aside(const std::string& name);

  // For each row of a worksheet, every grade that was written in it.
  std::map<std::string, std::set<std::string>> written_grades;

 private:
  std::filesystem::path folder_;
  Recogniser recognise_;
  std::map<std::string, std::vector<std::string>> digests_;
};

}  // namespace sgemm
