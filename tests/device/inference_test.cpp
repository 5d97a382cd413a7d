#include "base/strings.h"
#include "device/trials.h"

using namespace sgemm;

namespace {

std::string plain_kernel_with(const std::string& old_text, const std::string& new_text) {
  std::string source = slurp(fixture("submissions/one-per-item.cl"));
  return source.replace(source.find(old_text), old_text.size(), new_text);
}

}  // namespace

TEST_CASE("kernels of many styles run with no manifest") {
  const std::vector<std::pair<std::string, std::string>> launches = {
      {"submissions/one-per-item", "--local 16,16 --global 'ceil_div(M,16)*16,ceil_div(N,16)*16'"},
      {"submissions/const-tile", "--local 16,16 --global 'ceil_div(N,16)*16,ceil_div(M,16)*16'"},
      {"submissions/literal-tile", "--local 8,32 --global 'ceil_div(M,32)*8,ceil_div(N,32)*32'"},
      {"submissions/cp949-crlf", "--local 16,16 "},
      {"submissions/utf16", "--local 16,16 "},
      {"styles/aligned-vectors", "--local 16,16 "},
      {"styles/blas-signature", "--arguments M,N,K,alpha,A,lda,B,ldb,beta,C,ldc --local 8,4 "},
      {"styles/column-major", "--arguments M,N,K,A,B,C --layout column-major --local 16,16 "},
      {"styles/flat", "--global 'ceil_div(M*N,256)*256,1'"},
      {"styles/flat-group", "--local 128,1 --global 'ceil_div(N,32)*128,ceil_div(M,64)'"},
      {"styles/grid-stride", "--global 'ceil_div(N,16)*16,ceil_div(M,16)*16'"},
      {"styles/group-per-element", "--local 32,1 --global 'N*32,M'"},
      {"styles/local-arguments", "--arguments A,B,C,M,N,K,1088,1088 --local 16,16 "},
      {"styles/other-letters", "--arguments A,B,C,M,K,N "},
      {"styles/row-per-item", "--arguments C,A,B,K,M,N --local 256,1 "},
      {"styles/several-kernels", "after flip has transposed A"},
      {"styles/sizes-from-grid", "--global N,M"}};
  KernelChoice choice;
  for (const auto& [name, launch] : launches) choice.kernels.push_back(fixture(name + ".cl"));
  const std::vector<Outcome> outcomes = compare(choice).run({{131, 77, 45}});
  for (size_t i = 0; i < launches.size(); i++) {
    INFO(launches[i].first << ": " << verdict_of(outcomes[i]));
    CHECK(outcomes[i].status() == Status::ok);
    CHECK_THAT(verdict_of(outcomes[i]), !Has("not checked"));
    CHECK_THAT(outcomes[i].settings, Has(launches[i].second));
  }
}

TEST_CASE("the launch is inferred on the side of a threshold that the shape is on") {
  Comparison comparison = compare({{fixture("styles/changes-path.cl")}});
  CHECK_THAT(comparison.run({{9, 699, 9}})[0].settings, Has("ceil_div(N,16)*16"));
  CHECK_THAT(comparison.run({{9, 700, 9}})[0].settings, Has("ceil_div(N,32)*16"));
}

TEST_CASE("a kernel for some shapes only is ok on those, and told so on others") {
  Comparison vectors = compare({{fixture("submissions/multiples-only.cl")}});
  CHECK(verdict_of(vectors.run({{64, 96, 32}})[0]) == "ok: ");
  CHECK_THAT(verdict_of(vectors.run({{70, 100, 32}})[0]),
             Has("unsafe: ") && Has("multiples of its tile"));
  CHECK(verdict_of(vectors.run({{32, 32, 64}})[0]) == "ok: ");

  Comparison square = compare({{fixture("styles/square-only.cl")}});
  CHECK(verdict_of(square.run({{50, 50, 50}})[0]) == "ok: ");
  CHECK_THAT(verdict_of(square.run({{50, 60, 40}})[0]), Has("square matrices only"));
}

TEST_CASE("only a kernel with no edge tests and no local memory gets an exact grid") {
  const std::string test = "if (i >= M || j >= N) return;";
  const std::vector<std::pair<std::string, bool>> kernels = {
      {plain_kernel_with(test, ""), true},
      {replaced(slurp(fixture("styles/flat.cl")), "if (cell >= M * N) return;", ""), true},
      {slurp(fixture("styles/exact-grid.cl")), true},
      {plain_kernel_with(test, "if (i > M || j > N) return;"), false},
      {plain_kernel_with(test, "if (i >= M && j >= N) return;"), false},
      {plain_kernel_with(test, "if (i >= M) return;"), false},
      {replaced(plain_kernel_with(test, ""), "for (", "if (i < M && j < N) for ("), false},
      {slurp(fixture("faults/tile-from-local-size.cl")), false}};
  const Scratch scratch;
  KernelChoice choice;
  for (const auto& [source, is_exact] : kernels)
    choice.kernels.push_back(scratch.write(std::to_string(choice.kernels.size()) + ".cl", source));
  Settings settings = quick_settings();
  settings.checks_races = false;
  const std::vector<Outcome> outcomes = compare(choice, settings).run({{36, 20, 28}});
  for (size_t i = 0; i < kernels.size(); i++) {
    INFO(i << ": " << verdict_of(outcomes[i]));
    CHECK((outcomes[i].status() == Status::ok) == kernels[i].second);
    CHECK(contains(outcomes[i].settings, "--local 16,16 ") != kernels[i].second);
  }
  CHECK(outcomes[0].launch.global == std::vector<int64_t>{36, 20});
  CHECK(outcomes[0].launch.local == std::vector<int64_t>{4, 4});
}

TEST_CASE("a tiled kernel with a bug does not pass in a work-group that is one item wide") {
  const Scratch scratch;
  const std::string source =
      replaced(slurp(fixture("styles/local-arguments.cl")), "b[q * side + x]", "b[x * side + q]");
  const Outcome outcome = try_kernel({{scratch.write("k.cl", source)}}, {20, 30, 40});
  CHECK(outcome.status() == Status::wrong);
  CHECK_THAT(outcome.settings, Has("--local 16,16 "));
}

TEST_CASE("a define overrides a const int, and a given local size is kept") {
  CHECK_THAT(
      try_kernel({{fixture("submissions/const-tile.cl")}, {}, {{"T", "8"}}}, {20, 30, 40}).settings,
      Has("-D T=8 --local 8,8 "));
  CHECK_THAT(try_kernel({.kernels = {fixture("submissions/one-per-item.cl")},
                         .launch = {.local = {"2", "32"}}},
                        {20, 30, 40})
                 .settings,
             Has("--local 2,32 --global 'ceil_div(M,2)*2,ceil_div(N,32)*32'"));
}

TEST_CASE("a large tile is not taken for a loop over all of C") {
  const Outcome outcome = try_kernel({{fixture("styles/rows-per-item.cl")}}, {1100, 5, 3});
  CHECK(verdict_of(outcome) == "ok: ");
  CHECK_THAT(outcome.settings, Has("--global 'ceil_div(M,1024)*256,1'"));
}

TEST_CASE("each product of a batch is aligned") {
  CHECK(verdict_of(try_kernel({{fixture("styles/aligned-vectors.cl")}}, {33, 17, 9, 2})) == "ok: ");
}

TEST_CASE("a kernel that is right only on squares gets its launch, and a warning") {
  const Scratch scratch;
  Comparison comparison =
      compare({{scratch.write("k.cl", plain_kernel_with("i >= M || j >= N", "i >= N || j >= M"))}});
  CHECK_THAT(verdict_of(comparison.run({{40, 40, 40}})[0]),
             Has("ok: \nit is right on 384x384x384 but not on 384x640x256"));
  CHECK_THAT(verdict_of(comparison.run({{32, 64, 40}})[0]),
             Has("wrong: ") && Has("unwritten") && !Has("multiples"));
}

TEST_CASE("a kernel that is passed over is named") {
  const Scratch scratch;
  std::string both =
      plain_kernel_with("k < K", "k < K - 1") + plain_kernel_with("sgemm", "matmul_old");
  both.replace(both.find("sgemm"), 5, "matmul_new");
  CHECK_THAT(verdict_of(try_kernel({{scratch.write("k.cl", both)}}, {20, 30, 40})),
             Has("ok: ") && Has("matmul_new was tried first"));
}

TEST_CASE("sizes go by their names, and going against those is a mistake") {
  const Scratch scratch;
  const Outcome outcome = try_kernel(
      {{scratch.write("k.cl", plain_kernel_with("int M, int N", "int N, int M"))}}, {20, 30, 40});
  CHECK_THAT(outcome.settings, Has("--arguments A,B,C,N,M,K"));
  CHECK(outcome.status() == Status::ok);
  const std::string swapped =
      plain_kernel_with("int M, int N, int K) {", "int m, int n, int K) { const int M = n, N = m;");
  CHECK_THAT(verdict_of(try_kernel({{scratch.write("k.cl", swapped)}}, {20, 30, 40})),
             !Has("ok: ") && Has("if that is meant, run it with --arguments A,B,C,N,M,K"));
}

TEST_CASE("an input that is indexed the wrong way round is wrong, unless that is meant") {
  const Scratch scratch;
  const std::string unrelated =
      "__kernel void clear(__global float* C) { C[get_global_id(0)] = 0; }";
  KernelChoice choice{
      {scratch.write("k.cl", plain_kernel_with("B[k * N + j]", "B[j * K + k]") + unrelated)}};
  CHECK_THAT(verdict_of(try_kernel(choice, {20, 30, 40})), Has("wrong: ") && Has("--transposed B"));
  choice.launch.transposed = {"B"};
  CHECK(verdict_of(try_kernel(choice, {20, 30, 40})) ==
        "ok: \nthe kernel is given B transposed, and its time leaves the transposing out");
}

TEST_CASE("a kernel that is not told M gets an exact grid, though it tests N") {
  const Scratch scratch;
  const std::string source = replaced(replaced(plain_kernel_with("i >= M || ", ""), "int M, ", ""),
                                      "const int i", "int i");
  const Outcome outcome = try_kernel({{scratch.write("k.cl", source)}}, {36, 20, 28});
  CHECK(outcome.status() == Status::ok);
  CHECK(outcome.launch.global == std::vector<int64_t>{36, 20});
}

TEST_CASE("a plain bug gets a launch, and its message starts with the mistake and its line") {
  const Scratch scratch;
  const std::vector<std::pair<std::string, std::string>> faults = {
      {fixture("faults/offset-twice.cl"), "offset-twice.cl:4: An offset is added twice"},
      {fixture("faults/guarded-early-return.cl"), "return.cl:5: A return before a barrier"},
      {scratch.write("k.cl", plain_kernel_with("C[i * N + j]", "C[j * N + i]")),
       "k.cl:6: The result is transposed"}};
  KernelChoice choice;
  for (const auto& fault : faults) choice.kernels.push_back(fault.first);
  const std::vector<Outcome> outcomes = compare(choice).run({{67, 45, 91}});
  for (size_t i = 0; i < faults.size(); i++) {
    const std::string& message = outcomes[i].message;
    CHECK_THAT(message.substr(0, message.find('\n')), Has(faults[i].second));
  }
  CHECK(outcomes[0].status() == Status::wrong);
  CHECK_THAT(outcomes[1].message, !Has("out of bounds"));
}

TEST_CASE("wrong values are not held against a kernel whose local size is in doubt") {
  const Scratch scratch;
  // Its host would launch 7 work-items for each element, which nothing in the text shows.
  const std::string source = R"(
kernel void sgemm(global float* A, global float* B, global float* C, int M, int N, int K) {
  local float parts[4096];
  int item = get_local_id(0), j = get_group_id(0), i = get_group_id(1), step = 3 + 4;
  parts[item] = 0;
  for (int k = item; k < K; k += step) parts[item] += A[i * K + k] * B[k * N + j];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item == 0) {
    float sum = 0;
    for (int p = 0; p < get_local_size(0); p++) sum += parts[p];
    C[i * N + j] = sum;
  }
})";
  const Outcome outcome = try_kernel(
      {.kernels = {scratch.write("k.cl", source)}, .launch = {.layout = Layout::row_major}},
      {8, 8, 32});
  CHECK(outcome.status() == Status::no_launch);
}
