#include <unistd.h>

#include "cli/tuning.h"

using nlohmann::json;

TEST_CASE("a replay needs no device, and keeps to its budget") {
  const auto replay = [](const char* budget) {
    const Finished finished = sgemm_with({"tune", "--replay", fixture("tuning/cache.json.gz"),
                                          "--budget", budget, "--seed", "2", "--json"},
                                         {"OCL_ICD_VENDORS=/nonexistent"});
    return json::parse(finished.out);
  };
  CHECK(replay("1")["evaluated"] == 1);
  const json all = replay("100");
  CHECK((all["format"] == 1 && all["evaluated"] == 5 && all["resumed"] == 0));
  CHECK(all["best"]["params"] == json{{"tile", 16}, {"type", "=half"}, {"ratio", 1.5}});
  CHECK(all["best"]["median_ms"] == 1.25);
}

TEST_CASE("a browser finds the charts in the page, and the user's text as text") {
  const Scratch scratch;
  REQUIRE(sgemm_with({"tune", "--replay", fixture("tuning/cache.json"), "--out", scratch.path()})
              .code == 0);
  Tuner::Words words = {"--headless",
                        "--disable-gpu",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--disable-quic",
                        "--user-data-dir=" + scratch.path("profile"),
                        "--dump-dom",
                        "file://" + scratch.path("report.html")};
  if (geteuid() == 0) words.emplace_back("--no-sandbox");  // it refuses to start as root otherwise
  const Finished browser = Command(words, {}, "chromium").wait();
  if (browser.code == 127) {
    WARN("SKIPPED, as chromium is not on PATH: the tuning page in a browser");
    return;
  }
  CHECK_THAT(browser.out,
             Has("<h1>Tuning example as recorded on Made-up &lt;b&gt;device&lt;/b&gt;</h1>"));
  CHECK_THAT(browser.out, Has("</circle><path class=\"best\""));
  CHECK_THAT(browser.out, Has(">1.25</td>") && Has("<td>CompilationFailedConfig</td>"));
  CHECK_THAT(browser.out, !Has("src=") && !Has("href=") && !Has("{{"));
}
