#include "base/strings.h"
#include "exchange/python.h"
#include "exchange/recorded_space.h"
#include "exchange/t1.h"
#include "output/tuning_reports.h"
#include "output/weights.h"
#include "support/property.h"
#include "support/scratch.h"

using namespace sgemm;

namespace {

RecordedSpace recorded(const std::string& path) {
  Progress silent;
  return read_recorded_space(path, silent);
}

TuningResult replayed(const std::string& path) {
  return replay(recorded(path), Strategy::model, 99, 1);
}

std::string replacing(std::string text, const std::string& old_part, const std::string& part) {
  return text.replace(text.find(old_part), old_part.size(), part);
}

}  // namespace

TEST_CASE("Python's expressions keep their meaning") {
  const auto value = [](const char* text) {
    return evaluate(translate_python(text), {{"a", 7}, {"b", 2}});
  };
  CHECK(value("a // b + 2 ** b * b ** 3") == 35);
  CHECK(value("a / b == 3") == 0);
  CHECK(value("a / b > 3.25 and a / b * 2 == a") == 1);
  CHECK(value("1 % (1 / b) == 0") == 1);
  CHECK(value("1 < a < b") == 0);
  CHECK(value("not a == b or False") == 1);
  CHECK(value("a not in [1, 7]") == 0);
  CHECK(value("max(a, b, 9) if b in range(3) else 0") == 9);
  CHECK(value("(a + 1) * (b - 1)") == 8);
  CHECK(value("-b ** 2 + 010") == 6);
  CHECK(value("a > b > 1 != 0") == 1);
  CHECK(value("(a > b) > 1") == 0);
  CHECK(value("not a < b < 1 and a in (7,) + (8, 9)") == 1);
  CHECK(value("int(a / b) * min(a, b)") == 6);
  CHECK(translate_python("(M + X - 1) // X * X") == "(((M + X) - 1) / X) * X");
  CHECK_THROWS_WITH(translate_python("a && b"), Has("expected an operator"));
  CHECK_THROWS_WITH(translate_python("[a] * 2"), Has("expected one number"));
  CHECK_THROWS_WITH(translate_python("a and and b"), Has("\n  a and and b\n"));
  CHECK_THROWS_WITH(translate_python("lambda p: 1"), Has("\n  lambda p: 1\n         ^"));
}

TEST_CASE("Python's lists are worked out") {
  using List = std::vector<int64_t>;
  CHECK(evaluate_python_list("[1, 2,] + list(range(32, 97, 32))") == List{1, 2, 32, 64, 96});
  CHECK(evaluate_python_list("[2**i for i in range(4) if i != 1]") == List{1, 4, 8});
  CHECK(evaluate_python_list("(True, -3, 4.0)") == List{1, -3, 4});
  CHECK(evaluate_python_list("range(8, 0, -4)") == List{8, 4});
  CHECK(evaluate_python_list("[" + replaced(std::string(900, '7'), "7", "7, ") + "]") ==
        List(900, 7));
  CHECK_THROWS_WITH(evaluate_python_list("1 + 2"), Has("expected a list"));
  CHECK_THROWS_WITH(evaluate_python_list("[0.5]"), Has("only whole numbers"));
  CHECK_THROWS_WITH(evaluate_python_list("range(1, 9, 0)"), Has("100,000 values"));
}

TEST_CASE("a T1 file gives the space, the launch, the shape and the search") {
  Progress silent;
  const T1Input input = read_t1(fixture("tuning/problem.json"), silent);
  const Manifest& manifest = input.request.manifest;
  CHECK(input.request.kernel == "tests/fixtures/tuning/../submissions/one-per-item.cl");
  CHECK(manifest.parameters == ParameterValues{{"GROUP_X", {4, 8, 16}}, {"GROUP_Y", {4, 8}}});
  CHECK(manifest.local == std::vector<std::string>{"GROUP_X", "GROUP_Y"});
  CHECK(evaluate(manifest.global.at(0), {{"M", 41}, {"GROUP_X", 8}}) == 48);
  CHECK(evaluate(manifest.constraints.at(0), {{"GROUP_X", 8}, {"GROUP_Y", 8}}) == 0);
  CHECK(input.shape == Shape{40, 50, 60});
  CHECK(input.budget.value().count == 5);
  CHECK(input.strategy == Strategy::exhaustive);

  const Scratch scratch;
  scratch.write("submissions/one-per-item.cl", slurp(fixture("submissions/one-per-item.cl")));
  const auto changed = [&](const std::string& old_part, const std::string& part) {
    return read_t1(scratch.write("tuning/t.json",
                                 replacing(slurp(fixture("tuning/problem.json")), old_part, part)),
                   silent);
  };
  CHECK_THROWS_WITH(changed("\"OpenCL\"", "\"CUDA\""), Has("t.json: its kernel is in 'CUDA'"));
  CHECK_THROWS_WITH(changed("[4, 8]", "[4 8]"), Has("the parameter 'GROUP_Y': expected ']'"));
  CHECK(changed("\"Default\": 8", "\"Default\": 16.0").request.defaults.at("GROUP_X") == "16");
  CHECK(changed("40", "\"41\"").shape == Shape{41, 50, 60});
  CHECK_THROWS_WITH(changed("\"GROUP_X\"", "null"), Has("the key 'Name' must hold text"));
  CHECK_THROWS_WITH(changed("KernelFile", "File"), Has("the key 'KernelFile' is missing"));
}

TEST_CASE("a T1 file is read as Kernel Tuner reads it") {
  using Texts = std::vector<std::string>;
  const Scratch scratch;
  const std::string usual = R"({"ConfigurationSpace": {"TuningParameters": [
      {"Name": "block_size_x", "Type": "int", "Values": "[8, 16]", "Default": [16]},
      {"Name": "real", "Type": "string", "Values": "['float']"}]},
    "Search": {"Name": "mls", "Attributes": [{"Name": "max_fevals", "Value": "7"}]},
    "KernelSpecification": {"KernelName": "mm", "ProblemSize": [32, 48, 64],
      "KernelFile": "code/mm.cl",
      "LocalSize": {"X": "1", "Y": "block_size_y"}, "Arguments": []}})";
  const auto changed = [&](const std::string& old_part, const std::string& part) {
    return read_t1(scratch.write("inputs/t.json", replacing(usual, old_part, part)), no_progress());
  };
  CHECK_THROWS_WITH(changed("", ""),
                    Has("t.json: line 6: KernelFile names 'code/mm.cl', which is not in"));
  const std::string kernel =
      "kernel void mm(int m, int n, int k, real* c, real* a, real* b, int at) {}\n";
  const std::string above = scratch.write("code/mm.cl", "#if kernel_tuner\n#endif\n" + kernel);
  const T1Input input = changed("", "");
  CHECK(input.request.kernel == above);
  CHECK(input.request.manifest.local == Texts{"block_size_x"});
  CHECK(input.request.defaults.at("block_size_x") == "16");
  CHECK(input.request.defines == Defines{{"kernel_tuner", "1"}, {"real", "float"}});
  CHECK(input.shape == Shape{32, 48, 64});
  CHECK(input.budget.value().count == 7);
  CHECK(changed("block_size_x", "TILE").request.manifest.local.empty());
  CHECK(changed("[]", R"([{"Name": "kSizeM"}, {"Name": "n"}, {"Name": "K"},
      {"MemoryType": "Vector", "AccessType": "WriteOnly"}, {"MemoryType": "Vector"},
      {"MemoryType": "Vector"}, {"Name": "at", "Type": "int32", "FillValue": 3}])")
            .request.manifest.arguments == Texts{"M", "N", "K", "C", "A", "B", "3"});

  scratch.write("inputs/code/mm.cl", "// shared\n");
  scratch.write("inputs/code/part9.cl", "R\"(\n// ninth\n)\"\n");
  scratch.write("inputs/code/part10.cl", kernel);
  const std::string list = R"(["code/mm.cl", "code/part9.cl", "code/part10.cl"])";
  CHECK_THROWS_WITH(changed("", ""), Has("line 6: ") && Has("\"KernelFile\": " + list));
  const T1Input joined = changed("\"code/mm.cl\"", list);
  CHECK(joined.request.kernel == "mm.cl");
  CHECK(replaced(joined.joined_text, "\n", "") == "// shared// ninth" + replaced(kernel, "\n", ""));
  CHECK(changed("code/mm.cl", "tests/fixtures/tuning/dead.cl\", \"KernelName\": \"second")
            .request.kernel == "./tests/fixtures/tuning/dead.cl");
}

TEST_CASE("a cache file is read with its failures and its values of any type") {
  const TuningResult result = replayed(fixture("tuning/cache.json"));
  CHECK(result.evaluations.size() == 5);
  CHECK(result.describe(result.best.value().parameters) == R"(tile=16 type="=half" ratio=1.5)");
  CHECK(result.optimum_ms == 1.25);
  CHECK(group_failures(result.evaluations).size() == 2);

  const Scratch scratch;
  const std::string quoted = replacing(slurp(fixture("tuning/cache.json")), "1.25", "\"1.25\"");
  CHECK(replayed(scratch.write("quoted", quoted)).optimum_ms == 1.25);
}

TEST_CASE("a cache file may be gzipped, left open or torn") {
  const Scratch scratch;
  const std::string text = slurp(fixture("tuning/cache.json"));
  const std::string open = text.substr(0, text.rfind("}\n}"));
  CHECK(recorded(fixture("tuning/cache.json.gz")).entries.size() == 5);
  CHECK(recorded(scratch.write("a", "\xEF\xBB\xBF" + open + ",\r\n")).entries.size() == 5);
  CHECK(recorded(scratch.write("b", open.substr(0, open.size() - 20))).entries.size() == 4);
  CHECK_THROWS_WITH(recorded(scratch.write("c", replacing(text, "2.5", "2,5"))), Has("at line 11"));
  CHECK_THROWS_WITH(
      recorded(scratch.write("d", slurp(fixture("tuning/cache.json.gz")).substr(0, 99))),
      Has("cut short"));
  CHECK_THROWS_WITH(recorded(scratch.write("e", "[]")), Has("neither a Kernel Tuner cache"));
}

TEST_CASE("T4 results replay as the space that they came from") {
  const Scratch scratch;
  const TuningResult again =
      replayed(scratch.write("t4", tuning_t4(replayed(fixture("tuning/cache.json")))));
  CHECK(again.evaluations.size() == 5);
  CHECK(again.best.value().median_ms == 1.25);
  CHECK(again.device.name == "Made-up <b>device</b>");
  CHECK(replayed(scratch.write("us", R"({"metadata": {"timeunit": "Microseconds"}, "results": [
      {"configuration": {"a": 1}, "invalidity": "correct", "times": {"runtimes": [500, 1500]}}]})"))
            .optimum_ms == 1);
}

TEST_CASE("a T4 time is read in the unit that is stated with it, whatever it is named") {
  const Scratch scratch;
  const auto optimum_ms = [&](const std::string& result) {
    return replayed(scratch.write(
                        "t4", R"({"results": [{"configuration": {"a": 1}, "invalidity": "correct",
        "times": {"runtimes": [250]}, )" +
                                  result + "}]}"))
        .optimum_ms;
  };
  CHECK(optimum_ms(R"("objectives": ["TotalDuration"], "measurements": [
      {"name": "Overhead", "value": 9, "unit": "s"},
      {"name": "TotalDuration", "value": 500, "unit": "Microseconds"}])") == 0.5);
  CHECK(
      optimum_ms(
          R"("objectives": ["energy"], "measurements": [{"name": "energy", "value": 3, "unit": "J"},
      {"name": "KernelDuration", "value": 250, "unit": "Microseconds"}])") == 0.25);
}

TEST_CASE("a user's text stays text in every report of a tuning") {
  TuningResult result = replayed(fixture("tuning/cache.json"));
  for (Evaluation& evaluation : result.evaluations)
    evaluation.outcome.message = "=1+1 <script>\x1b[2J";
  CHECK_THAT(tuning_page(result), Has("&lt;script&gt;\\x1b") && !Has("<script") && !Has("<b>"));
  CHECK_THAT(tuning_csv(result), Has(",'=1+1 <script>\\x1b[2J\n"));
  CHECK_THAT(format_tuning(result) + tuning_json({result}), !Has("\x1b"));
}

TEST_CASE("the weightiest parameters are those that move the time, even if only by their ratio") {
  TuningResult result{.axes = {{"a", {0, 1}}, {"b", {0, 1, 2}}, {"c", {7}}, {"d", {0, 1, 2}}}};
  for (int64_t i = 0; i < 18; i++) {
    const int64_t b = i % 3;
    const int64_t d = i / 3 % 3;
    result.evaluations.push_back({.parameters = {{"a", i / 9}, {"b", b}, {"c", 7}, {"d", d}},
                                  .outcome = timed_at({(b == d ? 10 : 30) + (i < 9 ? 0.0 : 2.0)})});
  }
  const std::vector<Weight> weights = weigh_axes(result);
  REQUIRE(weights.size() == 3);
  CHECK(weights[2].axis->name == "a");
  CHECK(weights[2].share < 0.1);
}

TEST_CASE("a gain is called noise when the finalists' intervals cannot tell them apart") {
  const auto verdict = [](double best_ms, std::optional<double> uncertainty) {
    TuningResult result{.original = Original{}, .best = Best{{}, best_ms}};
    result.final.rows = {
        {.outcome = {.timing = Timing{.median_ms = best_ms, .uncertainty = uncertainty}}},
        {.is_original = true,
         .outcome = {.timing = Timing{.median_ms = 10, .uncertainty = uncertainty}}}};
    return join(tuning_verdict(result), "\n");
  };
  CHECK_THAT(verdict(9, 0.01), Has("Gain: 1.11x") && !Has("noise"));
  CHECK_THAT(verdict(9, 0.1), Has("within the noise"));
  CHECK_THAT(verdict(9, {}), Has("within the noise"));
  CHECK_THAT(verdict(9.95, 0.0), Has("within the noise"));
}
