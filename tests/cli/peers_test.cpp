#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/strings.h"
#include "support/command.h"
#include "support/testing.h"

// scripts/test-drivers installs the others, and names them.
TEST_CASE("each BLAS of the host is right as a peer, on batches and transposes too") {
  const std::string named = sgemm::environment_variable("SGEMM_TEST_PEERS");
  const std::vector<std::string> peers = sgemm::split(named.empty() ? "openblas" : named, ' ');
  const Scratch scratch;
  std::vector<std::string> words = {
      "bench",
      "--kernel",
      "fast",
      "--time",
      "0.01",
      "--json",
      "--shapes",
      scratch.write("shapes.csv",
                    "name,batch,m,n,k,transpose_a,transpose_b\nplain,1,33,65,17,no,no\nbatch,40,9,"
                    "12,7,yes,no\nturned,3,20,31,15,no,yes\n")};
  for (const std::string& peer : peers) words.insert(words.end(), {"--peer", peer});
  const Finished bench = sgemm_with(words);
  INFO(bench.err);
  const nlohmann::json rows = nlohmann::json::parse(bench.out).at("results");
  CHECK(rows.size() == 3 * (2 + peers.size()));
  for (const nlohmann::json& row : rows) {
    INFO(row.dump());
    CHECK(row["status"] == "ok");
    if (std::ranges::count(peers, row["kernel"].get<std::string>()) > 0)
      CHECK_THAT(row["settings"], Has("version ") && Has(" threads"));
  }
}
