#include "device/trials.h"

using namespace sgemm;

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
      {"styles/several-kernels", "--entry product --transposed A "},
      {"styles/sizes-from-grid", "--global N,M"}};
  Lineup lineup;
  for (const auto& [name, launch] : launches) lineup.kernels.push_back(fixture(name + ".cl"));
  const std::vector<Outcome> outcomes = compare(lineup).run({{131, 77, 45}});
  for (size_t i = 0; i < launches.size(); i++) {
    INFO(launches[i].first << ": " << verdict_of(outcomes[i]));
    CHECK(outcomes[i].status == Status::ok);
    CHECK_THAT(outcomes[i].launch, Has(launches[i].second));
  }
}

TEST_CASE("the launch is inferred on the side of a threshold that the shape is on") {
  Comparison comparison = compare({{fixture("styles/changes-path.cl")}});
  CHECK_THAT(comparison.run({{9, 699, 9}})[0].launch, Has("ceil_div(N,16)*16"));
  CHECK_THAT(comparison.run({{9, 700, 9}})[0].launch, Has("ceil_div(N,32)*16"));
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

TEST_CASE("a define overrides a const int, and a given local size is kept") {
  CHECK_THAT(
      try_kernel({{fixture("submissions/const-tile.cl")}, {}, {{"T", "8"}}}, {20, 30, 40}).launch,
      Has("-D T=8 --local 8,8 "));
  CHECK_THAT(try_kernel({.kernels = {fixture("submissions/one-per-item.cl")},
                         .launch = {.local = {"2", "32"}}},
                        {20, 30, 40})
                 .launch,
             Has("--local 2,32 --global 'ceil_div(M,2)*2,ceil_div(N,32)*32'"));
}

TEST_CASE("an input that is indexed the wrong way round is wrong, unless that is meant") {
  const Scratch scratch;
  std::string source = slurp(fixture("submissions/one-per-item.cl"));
  source.replace(source.find("B[k * N + j]"), 12, "B[j * K + k]");
  Lineup lineup{{scratch.write("k.cl", source)}};
  CHECK_THAT(verdict_of(try_kernel(lineup, {20, 30, 40})), Has("wrong: ") && Has("--transposed B"));
  lineup.launch.transposed = {"B"};
  CHECK(verdict_of(try_kernel(lineup, {20, 30, 40})) ==
        "ok: \nit is handed B transposed, which is not in its time");
}
