#include "harness/compare/versions.h"
#include "harness/source/multiplying.h"
#include "report/table.h"
#include "support/scratch.h"
#include "support/testing.h"

using namespace sgemm;

TEST_CASE("a kernel that multiplies is told from a helper by its text") {
  const MatrixKernels found = find_matrix_kernels(R"(
      #define AT(i, j, n) ((i) * (n) + (j))
      #define ADD_PRODUCT(c, a, b) c += a * b
      #define P global const float* A, global const float* B, global float* C
      float row_by_column(global const float* a, global const float* b, int n) {
        float sum = 0;
        for (int i = 0; i < n; i++) sum = fma(a[i], b[i * n], sum);
        return sum;
      }
      kernel void flip(global float* A, global float* B, int n) { for (;;) B[0] = A[0] * A[1]; }
      kernel void add(global float* A, global float* B, global float* C, int n, float scale) {
        int width = 4, step = get_local_size(0) * get_num_groups(0) * width;
        for (int i = 0; i < n; i += step) C[AT(i, 0, n)] = scale * A[i * n] + 2.0f * B[i];
      }
      kernel void each(global float* A, global float* B, global float* C, int n) {
        for (int i = 0; i < n; i++) C[i + 1] = A[i + 1] * B[i + 1];
      }
      kernel void calls(global float* A, global float* B, global float* C, int n) {
        C[0] = row_by_column(A, B, n);
      }
      kernel __attribute__((reqd_work_group_size(8, 8, 1)))
      void by_macro(global float* A, global float* B, global float* C, int n) {
        for (int i = 0; i < n; i++) ADD_PRODUCT(C[0], A[i], B[i]);
      }
      kernel void never_adds(global float* A, global float* B, global float* C, int n) {
        for (int i = 0; i < n; i++) C[0] = (float)*(A + i) * *B;
      }
      kernel void parameters_in_macro(P, int n) { while (n--) C[0] += A[n] * B[n]; }
      #if 0
      kernel void off(P, int n) { while (n--) C[0] += A[n] * B[n]; }
      #endif)");
  CHECK(found.count == 6);
  CHECK(found.multiplying == Texts{"calls", "by_macro", "never_adds", "parameters_in_macro"});
}

TEST_CASE("only a list of numbers gives several versions") {
  CHECK(listed_values("8, 0x10,8,-1.5f") == Texts{"8", "0x10", "-1.5f"});
  for (const char* value : {"F(a,b)", "{1,2}", "1,nan", "1,", "16"})
    CHECK(listed_values(value) == Texts{value});
}

TEST_CASE("each kernel has a version for each combination of the lists that it uses") {
  const std::string file = fixture("tuning/dead.cl");
  const std::vector<Candidate> versions = choose_versions(
      {{file, "naive", "tiled32"}, {}, {{"UNUSED", "1,2"}, {"VARIANT", "2,3"}, {"TILE", "8,16"}}},
      no_progress());
  CHECK(text_of_each(versions, &Candidate::name) ==
        Texts{file + " UNUSED=1 VARIANT=2", file + " UNUSED=1 VARIANT=3",
              file + " UNUSED=2 VARIANT=2", file + " UNUSED=2 VARIANT=3", "naive", "tiled32 TILE=8",
              "tiled32 TILE=16", "clblast"});
  CHECK(versions.at(2).defines == Defines{{"UNUSED", "2"}, {"VARIANT", "2"}});
}
