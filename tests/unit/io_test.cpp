#include "base/embedded.h"
#include "harness/input/npy.h"
#include "harness/input/shapes_file.h"
#include "support/scratch.h"
#include "support/testing.h"

using namespace sgemm;

namespace {

std::vector<float> values_of(const NpyFile& file) {
  std::vector<float> values(file.batch() * file.rows() * file.columns());
  file.read(values);
  return values;
}

}  // namespace

TEST_CASE("shapes read the same however they were saved") {
  for (const char* text :
       {"name,batch,m,n,k\nx,1,2,3,4\n", "Name;K;N;M\nx;4;3;2", "name\tm\tn\tk\t\nx\t2\t3\t4\t\n",
        "Shapes, for lab 5\n\nsep=,\n m , n , k , name \n,,,\n# 9,9,9\n\"2\", 3.0 ,4,\"x\"\n\n",
        "m   n  k name note\n2   3  4 x\n", "name,m,n,k,batch\nname,m,n,k,batch\nx,2,3,4,\n"}) {
    INFO(text);
    const auto shapes = parse_shapes(text, "s.csv");
    REQUIRE(shapes.size() == 1);
    CHECK(shapes[0].name == "x");
    CHECK(shapes[0].shape == Shape{2, 3, 4, 1});
  }
  CHECK(parse_shapes("name,m,n,k\n\"a,\"\"b\"\"\nc\",1,1,1", "")[0].name == "a,\"b\"\nc");
  CHECK(parse_shapes(embedded_file("data/shapes.csv"), "").back().shape == Shape{512, 512, 64, 64});
}

TEST_CASE("a shapes file's mistake names its line") {
  const auto parse = [](const char* text) { return parse_shapes(text, "s.csv"); };
  CHECK_THROWS_WITH(parse("m,n,k\n1,1,1\n\n1,0,1"), Has("s.csv:4: n must be a whole number"));
  CHECK_THROWS_WITH(parse("m;n;k\n1.000;1;1"), Has("not '1.000'"));
  CHECK_THROWS_WITH(parse("m,n,k\n1,024,1,1"), Has("more cells than the header"));
  CHECK_THROWS_WITH(parse("m,n,k,name\n1,1,1,\"a\n2,2,2,b"), Has("never closed"));
  CHECK_THROWS_WITH(parse("m,n,k,M\n1,1,1,2"), Has("two columns named m"));
  CHECK_THROWS_WITH(parse("1,2,3"), Has("no header row"));
  CHECK_THROWS_WITH(parse("m,n,k\n"), Has("no shapes"));
}

TEST_CASE("files that NumPy wrote read as row-major floats") {
  for (const char* name : {"plain", "fortran", "big-endian-float64", "version-2"}) {
    const NpyFile file(fixture("npy/") + name + ".npy");
    CHECK(file.rows() == 2);
    CHECK(values_of(file) == std::vector<float>{1, 2, 3, 4, 5, 6});
  }
  CHECK(values_of(NpyFile(fixture("npy/batch-fortran.npy"))) ==
        std::vector<float>{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12});
}

TEST_CASE("C is saved byte for byte as NumPy saves it") {
  const Scratch scratch;
  write_npy(scratch.path("c.npy"), {2, 3, 9}, std::vector<float>{1, 2, 3, 4, 5, 6});
  CHECK(slurp(scratch.path("c.npy")) == slurp(fixture("npy/plain.npy")));
}

TEST_CASE("an unusable .npy file names the cause") {
  const Scratch scratch;
  CHECK_THROWS_WITH(NpyFile(fixture("npy/integers.npy")), Has("astype(numpy.float32)"));
  CHECK_THROWS_WITH(NpyFile(fixture("npy/vector.npy")), Has("reshape"));
  CHECK_THROWS_WITH(values_of(NpyFile(fixture("npy/nan.npy"))), Has("row 1, column 2"));
  CHECK_THROWS_WITH(NpyFile(scratch.write("a.npy", "1,2\n3,4\n")), Has("not an .npy file"));
  const std::string whole = slurp(fixture("npy/plain.npy"));
  for (size_t length = 0; length < whole.size(); length += 3) {
    CHECK_THROWS_WITH(NpyFile(scratch.write("cut.npy", whole.substr(0, length))),
                      Has("cannot read"));
  }
}

TEST_CASE("a spreadsheet's row of totals is no shape, and its rounded numbers are refused") {
  CHECK(parse_shapes("name,m,n,k\na,1,2,3\nb,10,20,30\nTotal,11,22,33\n", "f").size() == 2);
  CHECK(parse_shapes("name,m,n,k\na,1,2,3\nb,10,20,30\nc,11,22,33\n", "f").size() == 3);
  CHECK(parse_shapes("name,m,n,k\na,1,2,3\ntotal,11,22,33\n", "f").size() == 2);
  CHECK_THROWS_WITH(parse_shapes("m,n,k\n8,8,6.55E+04\n", "f"),
                    Has("f:2: k is '6.55E+04', which may have lost"));
}

TEST_CASE("a shapes file's transposes are read as people write them") {
  using Said = std::array<std::optional<bool>, 2>;
  for (const char* text :
       {"m,n,k,transpose_a,transpose_b\n1,2,3,yes,no\n",
        "M;N;K;Transpose A;Transpose B\n1;2;3;TRUE;FALSE\n", "transB,transA,m,n,k\nN,T,1,2,3\n",
        "m,n,k,A transposed,trans_b\n1,2,3,1.0,0\n"})
    CHECK(parse_shapes(text, "f").at(0).transposed == Said{true, false});
  CHECK(parse_shapes("m,n,k,transpose_a\n1,2,3,\n", "f").at(0).transposed == Said{});
  CHECK_THROWS_WITH(parse_shapes("m,n,k,transpose_b\n1,2,3,maybe\n", "f"),
                    "f:2: transpose_b must be yes or no, not 'maybe'");
}
