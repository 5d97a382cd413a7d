#include "harness/input/decode.h"
#include "harness/input/kernel_file.h"
#include "harness/source/build_log.h"
#include "harness/source/constants.h"
#include "harness/source/defines.h"
#include "support/scratch.h"
#include "support/testing.h"

using namespace sgemm;
using namespace std::string_literals;

TEST_CASE("constants come from defines, const ints and enums, and never from comments") {
  const Constants found = find_constants(R"(
     #  define TILE 64 // or 32
    #define PART (TILE / ROWS)
    #define ROWS 8
    /* #define OLD 1 */
    // const int OLDER = 2;
    #define SQUARE(x) x * x
    #define LOOP LOOP
    enum { A = 3, B = A + 1 };
    typedef float4 wide;
    kernel void f(const int M) { const int T = 16, row = get_global_id(0), U = T * 2; int i = 0; })");
  CHECK(
      found.values ==
      Variables{{"TILE", 64}, {"PART", 8}, {"ROWS", 8}, {"A", 3}, {"B", 4}, {"T", 16}, {"U", 32}});
  CHECK(found.typedefs.at("wide") == "float4");
}

TEST_CASE("constants follow conditionals") {
  const std::string source =
      "#ifndef V\n#define V 2\n#endif\n#if V == 1\n#define T 8\n#elif defined(V) && V == 2\n"
      "#if 0\n#define T 0\n#else\n#define T 16\n#endif\n#else\n#define T 32\n#endif\n";
  CHECK(find_constants(source).values.at("T") == 16);
  CHECK(find_constants(apply_defines(source, {{"V", "1"}})).values.at("T") == 8);
  CHECK(find_constants(apply_defines(source, {{"V", "3"}, {"T", "5"}})).values.at("T") == 5);
}

TEST_CASE("a tuned file changes only in the definitions that its kernel is built with") {
  const auto tuned = [](const std::string& source, const Defines& defines = {{"T", "32"}}) {
    return apply_defines_for("mm", source, defines);
  };
  const std::string off = "#ifdef BIG\n#undef T\n#define T (4 * BIG)\n#endif\n";
  CHECK(tuned("#define T 16\n" + off) == "#define T 32\n" + off);
  CHECK(tuned("#define V 1\n#if V\n#define T 8\n#else\n#define T 4\n#endif\n",
              {{"V", "0"}, {"T", "32"}}) ==
        "#define V 0\n#if V\n#define T 8\n#else\n#define T 32\n#endif\n");
  // Either may be the one that was timed.
  const std::string vendor = "#ifdef cl_nv_pragma_unroll\n#define NV\n#endif\n#ifdef NV\n";
  CHECK(tuned(vendor + "#define T 8\n#else\n#define T 4\n#endif\n") ==
        vendor + "#define T 32\n#else\n#define T 32\n#endif\n");

  const std::string other = "#undef T\n#define T 16\nkernel void other() { x = T; }\n";
  const std::string macros = tuned("#define T 16\nkernel void mm() { x = T; }\n" + other);
  CHECK(macros == "#define T 32\nkernel void mm() { x = T; }\n" + other);
  const std::string later = "__kernel void other() { const int T = 16; }\n";
  const std::string start =
      "__kernel __attribute__((vec_type_hint(float))) void mm() { const int T = ";
  const std::string constants = tuned(start + "16; }\n" + later);
  CHECK(constants == start + "32; }\n" + later);
  for (const std::string& source : {macros, constants}) {
    CHECK(find_constants(source, "mm").values.at("T") == 32);
    CHECK(find_constants(source, "other").values.at("T") == 16);
  }
}

TEST_CASE("a define replaces the file's own value and nothing else") {
  CHECK(apply_defines("#define T 16 // T 16\n/* #define T 8 */", {{"T", "32"}}) ==
        "#define T 32 // T 16\n/* #define T 8 */");
  CHECK(apply_defines("const int T = 4 * 4, U = 1;", {{"T", "8"}}) == "const int T = 8, U = 1;");
  CHECK(apply_defines("#define T\nx", {{"T", "8"}}) == "#define T 8\nx");
  CHECK(apply_defines("#define T (1 + \\\n 2)\nx", {{"T", "8"}}) == "#define T 8 \\\n\nx");
  CHECK(apply_defines("x = T;", {{"T", "8"}}) == "#define T 8\n#line 1\nx = T;");
  CHECK(
      find_constants(apply_defines("#if 0\n#define T 1\n#endif\n", {{"T", "8"}})).values.at("T") ==
      8);
}

TEST_CASE("text in any usual encoding reads the same") {
  const std::string clean = "// 행렬\nx\n";
  CHECK(decode_text(clean) == clean);
  CHECK(decode_text("\xEF\xBB\xBF// 행렬\r\nx\r\n") == clean);
  CHECK(decode_text("//\u00A0행렬\nx\n") == clean);
  CHECK(decode_text("// 행렬\rx\r") == clean);
  const std::string little = "/\0/\0 \0\x89\xD5\x2C\xB8\r\0\n\0x\0\n\0"s;
  CHECK(decode_text("\xFF\xFE" + little) == clean);
  CHECK(decode_text(little) == clean);
  CHECK(decode_text("\xFE\xFF\0/\0/\0 \xD5\x89\xB8\x2C\0\n\0x\0\n"s) == clean);
  CHECK_THAT(read_text_file(fixture("submissions/cp949-crlf.cl")), Has("타일") && !Has("\r"));
  CHECK_THAT(decode_text("// \x81\xFF\x8D\nint x;"), Has("\nint x;"));
}

TEST_CASE("a binary file is refused") {
  const Scratch scratch;
  CHECK_THROWS_WITH(read_text_file(scratch.write("a.cl",
                                                 "\x7f"
                                                 "ELF\2\1\1\0\0\0"s)),
                    Has("not a text file"));
}

TEST_CASE("includes are pasted in, and errors point at the file and line they came from") {
  const Scratch scratch;
  scratch.write("sub/tile.h",
                "\xEF\xBB\xBF#pragma once\r\n#include \"tile.h\"\r\n#define T 4\r\nbad header;");
  const Source source = read_kernel_source(scratch.write(
      "k.cl",
      "#include \"sub/tile.h\"\n#include \"sub/tile.h\"\n// #include \"k.cl\"\n  bad kernel;\n"));
  CHECK(find_constants(source.text()).definitions.size() == 1);
  CHECK(explain_build_log("error: /tmp/x.cl:4:1: unknown type: 'bad'\nwarning: /tmp/x.cl:1:1: no",
                          source) ==
        scratch.path("sub/tile.h") + ":4:1: error: unknown type: 'bad'\n  bad header;");
  CHECK(explain_build_log("<kernel>:8:3: error: oops\n  bad kernel;\n  ^", source) ==
        scratch.path("k.cl") + ":4:3: error: oops\n  bad kernel;");
  CHECK_THAT(explain_build_log("error: /tmp/x.cl:8:3 <Spelling=/tmp/x.cl:3:9>: oops", source),
             Has("k.cl:4:3: error: oops"));
  CHECK(explain_build_log("(): Warning: noise\nptxas error : bad", source) == "ptxas error : bad");
}
