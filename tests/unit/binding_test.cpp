// The parts of a launch that need no device: steps, padding and the roles of parameters.

#include "base/strings.h"
#include "harness/launch/bound_launch.h"
#include "harness/source/build_log.h"
#include "harness/source/calls.h"
#include "support/scratch.h"
#include "support/testing.h"

using namespace sgemm;

namespace {

// From "float*A,int M,local*tile".
Signature signature_of(const std::string& list) {
  Signature signature{"f"};
  for (const std::string& item : split(list, ',')) {
    const std::vector<std::string> words = split(replaced(item, "*", " "), ' ');
    const bool is_local = words[0] == "local";
    signature.parameters.push_back({words[1], is_local ? "float" : words[0],
                                    is_local              ? AddressSpace::local
                                    : contains(item, "*") ? AddressSpace::global
                                                          : AddressSpace::value});
  }
  return signature;
}

std::string likeliest_roles(const std::string& list) {
  return join(possible_roles(signature_of("float*A,float*B,float*C," + list), 1024).front(), ",")
      .substr(6);
}

}  // namespace

TEST_CASE("the sample manifest with steps opens whole, and is written back") {
  const Manifest manifest =
      parse_manifest(slurp(fixture("formats/manifest-1-steps.toml")), "m.toml");
  CHECK(manifest.pad == Roles{"TILE", "TILE", "8"});
  CHECK(manifest.defines == NamedTexts{{"REAL", "float"}, {"TILE", "32"}});
  CHECK(manifest.buffers == NamedTexts{{"Bt", "K * N"}, {"sums", "2 * M * N"}});
  CHECK(manifest.before ==
        std::vector<ManifestStep>{{"turn", {"K", "N", "B", "Bt"}, {}, {"N", "K"}}});
  CHECK(manifest.after.at(0).local == Roles{"64"});
  CHECK(parse_manifest(format_manifest(manifest), "again") == manifest);
  CHECK(parse_manifest(format_manifest({.infers_pad = true}), "again").infers_pad);
}

TEST_CASE("a mistake in steps, buffers, pad or defines names its line") {
  const auto parse = [](const char* text) { return parse_manifest(text, "m.toml"); };
  CHECK(parse("pad = 16").pad == Roles{"16", "16", "16"});
  CHECK_THROWS_WITH(parse("\npad = [16, 8]"), Has("m.toml:2: give one multiple"));
  CHECK_THROWS_WITH(parse("[buffers]\nC = 4"), Has("m.toml:2: 'C' is taken"));
  CHECK_THROWS_WITH(parse("[buffers]\nT = 'M +'"), Has("m.toml:2: expected"));
  CHECK_THROWS_WITH(parse("[defines]\nX = 'a(b)'"), Has("m.toml:2: 'X' must be"));
  CHECK_THROWS_WITH(parse("[defines]\nX = '1-asm'"), Has("'X' must be"));
  CHECK(parse("[defines]\nX = '1.5f'\nY = -2").defines == NamedTexts{{"X", "1.5f"}, {"Y", "-2"}});
  CHECK_THROWS_WITH(parse("[[before]]\nentry = 'f'"), Has("a step needs"));
  CHECK_THROWS_WITH(parse("after = [{entry = 'f', arguments = ['C'], global = [1]}]"),
                    Has("the kernel that multiplies needs"));
}

TEST_CASE("a padded launch is told the padded sizes, and copies only what grows") {
  const Launch launch{.signature = signature_of("float*A,float*B,float*C,int M,int ldb"),
                      .arguments = {"A", "B", "C", "M", "ldb"},
                      .global = {"round_up(M, 3)"},
                      .pad = {"T", "1", "1"}};
  const BoundLaunch bound = bind_launch(launch, {{"T", 16}}, {10, 33, 7}, {.gaps = {0, 5, 0}});
  CHECK(bound.global == std::vector<int64_t>{18});
  CHECK((bound.arguments[1].value == kB && bound.arguments[3].value == 16 &&
         bound.arguments[4].value == 38));
  CHECK((bound.buffers.at(0).floats == 112 && bound.buffers.at(1).floats == 528));
  CHECK((bound.before.size() == 1 && bound.after.size() == 1));
  CHECK_THROWS_WITH(bind_launch(launch, {{"T", 0}}, {1, 1, 1}), Has("multiple of 'T', which is 0"));
  CHECK_THROWS_WITH(require_all_within_limits(
                        launch, bound,
                        {.max_group_items = 64, .memory_bytes = 1 << 20, .max_buffer_bytes = 1024}),
                    Has("the padded C needs"));
}

TEST_CASE("parameters that the host would fill get their likeliest values") {
  CHECK(likeliest_roles("int M,int N,int K,float arg_beta,float arg_alpha") == "M,N,K,beta,alpha");
  CHECK(likeliest_roles("int M,int N,int K,float p,float q") == "M,N,K,alpha,beta");
  CHECK(likeliest_roles("int transA,int M,int N,int K,int b_offset,int a_ld") == "0,M,N,K,0,lda");
  CHECK(likeliest_roles("int M,int N,int K,int edge,local*tile") == "M,N,K,16,768");
  CHECK(likeliest_roles("int n,int blockSize,int numBlocks") == "K,16,ceil_div(K, 16)");
  CHECK(likeliest_roles("int*wA,int*wB") == "K,N");
  CHECK(likeliest_roles("int p,int q,int r,int s,int t,int u") == "M,K,K,N,M,N");
  CHECK_THROWS_WITH(likeliest_roles("int M,int N,float K"), Has("`float K`, must be an int"));
  CHECK(guessed_parameter(signature_of("float*A,float*B,float*C,int M,int N,int K,int edge")) == 6);
  CHECK_FALSE(guessed_parameter(signature_of("float*A,float*B,float*C,int x,int y,int z")));
}

TEST_CASE("a build error says when the host or the driver may be why") {
  const auto cause = [](const std::string& error) {
    return build_fault("k.cl:1:2: error: " + error, Source::of("k.cl", "x")).cause();
  };
  CHECK(cause("use of undeclared identifier 'EDGE'") == Cause::undefined_name);
  CHECK(cause("use of undeclared identifier 'sum'") == Cause::build_error);
  CHECK(cause("implicit declaration of function 'work_group_barrier'") == Cause::dialect);
}

TEST_CASE("a call of a kernel with __local variables is found") {
  const std::string source = slurp(fixture("faults/calls-local-kernel.cl"));
  CHECK(called_local_kernel(source, "sgemm", {"staged", "sgemm"}) == "staged");
  CHECK(called_local_kernel(source, "staged", {"staged", "sgemm"}).empty());
}
