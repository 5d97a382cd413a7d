// No option is dropped in silence, and no output takes the place of an input.

#include "base/strings.h"
#include "support/command.h"
#include "support/testing.h"

TEST_CASE("an option that is given twice, or to no effect, is an error") {
  const std::vector<std::pair<std::string, std::string>> mistakes = {
      {"8 8 8 --kernel tiled32 -D TILE=8 -D TILE=16", "-D TILE is given as both '8' and '16'"},
      {"tune naive --size 8,8,8 --size 9,9,9", "--size is given as both '8,8,8' and '9,9,9'"},
      {"tune tiled32 --size 8,8,8 -D TILE=8,16", "use --param TILE=8,16"},
      {"8 8 8 -D A=1,2,3,4,5,6 -D B=1,2,3,4,5,6", "more than the 32 combinations"},
      {"8 8 8 --seed 1 --seed=2", "--seed is given as both"},
      {"8 8 8 --untuned=false", "--untuned takes no value"}};
  for (const auto& [line, cause] : mistakes) {
    INFO(line);
    const Finished run = sgemm_with(sgemm::split(line, ' '));
    CHECK(run.code == 2);
    CHECK_THAT(run.err, Has(cause));
  }
  CHECK(sgemm_with(sgemm::split("explain 8 8 8 --profile h100 --profile h100", ' ')).code == 0);
}

TEST_CASE("an output that names an input is refused, by any path") {
  const Scratch scratch;
  const std::string text = "m,n,k\n8,8,8\n";
  const std::string shapes = scratch.write("s.csv", text);
  std::filesystem::create_symlink(shapes, scratch.path("link.csv"));
  for (const char* command : {"bench --shapes ", "explain --profile h100 --cases "}) {
    const Finished run =
        sgemm_with(sgemm::split(command + shapes + " --csv " + scratch.path("link.csv"), ' '));
    CHECK(run.code == 2);
    CHECK_THAT(run.err, Has("--csv would replace"));
    CHECK(slurp(shapes) == text);
  }
}
