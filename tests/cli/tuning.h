#pragma once

#include <algorithm>
#include <nlohmann/json.hpp>

#include "support/command.h"
#include "support/testing.h"

// `sgemm tune` on a small shape, with its folder and its tunings in a scratch folder.
class Tuner {
 public:
  using Words = std::vector<std::string>;

  std::string path(const std::string& name) const { return scratch_.path(name); }
  std::string write(const std::string& name, const std::string& bytes) const {
    return scratch_.write(name, bytes);
  }
  Words environment() const { return {"XDG_DATA_HOME=" + path("data")}; }

  Words command(Words words) const {
    if (std::ranges::count(words, "--size") == 0) words.insert(words.end(), {"--size", "96,64,80"});
    if (std::ranges::count(words, "--out") == 0) words.insert(words.end(), {"--out", path("out")});
    words.insert(words.begin(), {"tune", "--json"});
    return words;
  }

  nlohmann::json tune(const Words& words, int exit_code = 0) const {
    const Finished finished = sgemm_with(command(words), environment());
    INFO(finished.err);
    REQUIRE(finished.code == exit_code);
    return nlohmann::json::parse(finished.out);
  }

 private:
  Scratch scratch_;
};

// Each configuration's status, by its value of one parameter.
inline std::map<int, std::string> statuses_by(const std::string& name,
                                              const nlohmann::json& result) {
  std::map<int, std::string> statuses;
  for (const auto& entry : result["configurations"])
    statuses[entry["params"][name]] = entry["status"];
  return statuses;
}
