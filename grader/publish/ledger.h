#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "publish/reports.h"

namespace sgemm::grader {

// Which files in a folder of results are as `grade` wrote them. Their names are from that folder.
class OutputLedger {
 public:
  enum class State {
    absent,
    ours,
    unproven,  // we wrote a file of that name, but cannot tell if it has been edited
    foreign,   // or edited
  };

  // `earlier` is what the folder's grades.json holds, if that is ours. Throws InputError.
  OutputLedger(std::filesystem::path folder, const std::optional<Grades>& earlier);

  State state_of(const std::string& name) const;

  // Each is written atomically, and a stop midway leaves every one of them known as ours. Throws
  // MachineError.
  void write(const std::vector<std::pair<std::string, std::string>>& files);
  // Unless it has been edited.
  void remove(const std::string& name);
  // Gives the file a name that nothing has, and returns that.
  std::string set_aside(const std::string& name);

  WrittenGrades written_grades;

 private:
  bool is_recognised(const std::string& name, const std::string& bytes) const;

  std::filesystem::path folder_;
  const std::optional<Grades>& earlier_;
  std::map<std::string, std::vector<std::string>> digests_;
};

}  // namespace sgemm::grader
