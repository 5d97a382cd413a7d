#pragma once

#include <nlohmann/json.hpp>

#include "base/strings.h"
#include "harness/worker/linux/confine.h"
#include "support/command.h"
#include "support/testing.h"

// A class in a scratch folder, and `sgemm grade` on it with Landlock's ABI 2.
class Classroom {
 public:
  using Words = std::vector<std::string>;

  explicit Classroom(const std::string& rubric) { set_rubric(rubric); }

  void set_rubric(const std::string& text) const { scratch_.write("rubric.toml", text); }
  void hand_in(const std::string& id, const std::string& code,
               const std::string& file = "kernel.cl") const {
    scratch_.write("class/" + id + "/" + file, code);
  }
  void hand_in_sample(const std::string& name) const { hand_in(name, sample(name)); }
  static std::string sample(const std::string& name) {
    return slurp(fixture("submissions/" + name + ".cl"));
  }

  std::string write(const std::string& name, const std::string& bytes) const {
    return scratch_.write(name, bytes);
  }

  std::string path(const std::string& name) const { return scratch_.path(name); }

  Words command(Words words = {}) const {
    if (std::ranges::count(words, "--device") == 0) words.insert(words.end(), {"--device", "cpu"});
    if (std::ranges::count(words, "--out") == 0) words.insert(words.end(), {"--out", path("out")});
    words.insert(words.begin(),
                 {"grade", path("class"), "--rubric", path("rubric.toml"), "--json"});
    if (const std::string obstacle = sgemm::sandbox_obstacle(); !obstacle.empty()) {
      say_skipped("the sandbox, as " + obstacle);
      words.emplace_back("--no-sandbox");
    }
    return words;
  }

  // The submissions of grades.json, by their ids.
  nlohmann::json grade(const Words& words = {}, Words environment = {}) const {
    environment.emplace_back("SGEMM_LANDLOCK_ABI=2");
    const Finished finished = sgemm_with(command(words), environment);
    INFO(finished.err);
    REQUIRE(finished.code == 0);
    CHECK(finished.out == slurp(path("out/grades.json")));
    nlohmann::json by_id;
    const nlohmann::json document = nlohmann::json::parse(finished.out);
    for (const auto& submission : document["submissions"])
      by_id[submission["id"].get<std::string>()] = submission;
    return by_id;
  }

 private:
  Scratch scratch_;
};

// The whole lines of a journal, but for those of a worker that was killed from outside.
inline int64_t records_in(const std::string& journal) {
  if (!std::filesystem::exists(journal)) return 0;
  return std::ranges::count_if(sgemm::split(slurp(journal), '\n'), [](const std::string& line) {
    return nlohmann::json::accept(line) && !sgemm::contains(line, "outside_kill");
  });
}

// "partial 30.0: right only on ...", with the findings and the causes.
inline std::string summary_of(const nlohmann::json& grade) {
  return grade["status"].get<std::string>() + " " + grade["score"].dump() + ": " +
         grade["message"].get<std::string>() + " " + grade["findings"].dump() +
         grade["causes"].dump();
}
