#include <clblast_c.h>
#include <dlfcn.h>

#include "library/user.h"
#include "support/command.h"

namespace {

// A tester takes any refusal for a skipped case, so each total of passes is checked, too.
void check_tester(const std::string& tester, const std::string& routine, size_t rounds, int passes,
                  const std::string& tally) {
  const Finished run =
      Command({"-q"},
              {"LD_PRELOAD=" + built("libsgemm_clblast.so") + " " + built("libonly_float.so"),
               "SGEMM_VERBOSE=1", "SGEMM_HANDOVER=0"},
              tester)
          .wait();
  REQUIRE(run.code == 0);
  size_t found = 0;
  for (size_t at = 0; (at = run.out.find("Completed all", at + 1)) != std::string::npos;) {
    if (run.out.rfind("'" + routine + "'", at) !=
        run.out.find('\'', run.out.rfind("Starting tests", at)))
      continue;
    CHECK_THAT(run.out.substr(at, 170),
               Has(" " + std::to_string(passes) + " test(s) passed") && Has(" 0 test(s) failed"));
    found++;
  }
  CHECK(found == rounds);
  CHECK_THAT(run.err, Has(tally));
}

#define FUNCTION_OF(library, name) (reinterpret_cast<decltype(name)*>(dlsym(library, #name)))

void* open_library(const std::string& name) {
  void* library = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
  REQUIRE(library != nullptr);
  return library;
}

}  // namespace

TEST_CASE("CLBlast's own testers pass in single precision, and each of their calls reaches us") {
  check_tester("clblast_test_xgemm", "SGEMM", 2, 234, "Gemm: 468 done, 0 handed over, 556 refused");
  check_tester("clblast_test_xgemmstridedbatched", "SGEMMSTRIDEDBATCHED", 1, 468,
               "GemmStridedBatched: 468 done, 0 handed over, 556 refused");
  check_tester("clblast_test_xgemmbatched", "SGEMMBATCHED", 1, 468,
               "GemmBatched: 468 done, 0 handed over");
}

TEST_CASE("the C functions multiply, and refuse with the same codes as CLBlast") {
  User user;
  void* const ours = open_library(built("libsgemm_clblast.so"));
  void* const theirs = open_library("libclblast.so.1");
  const cl::Buffer ones = user.upload(Floats(48, 1));
  const cl::Buffer c = user.upload(Floats(48, 0));
  struct Call {
    size_t m, n, k;
    std::array<cl_mem, 3> buffers;
    std::array<size_t, 3> offsets, leading;
  };
  const auto status = [&](void* library, const Call& call) {
    return FUNCTION_OF(library, CLBlastSgemm)(
        CLBlastLayoutColMajor, CLBlastTransposeConjugate, CLBlastTransposeNo, call.m, call.n,
        call.k, 1, call.buffers[0], call.offsets[0], call.leading[0], call.buffers[1],
        call.offsets[1], call.leading[1], 1, call.buffers[2], call.offsets[2], call.leading[2],
        &user.queue(), nullptr);
  };
  const Call good{4, 4, 4, {ones(), ones(), c()}, {0, 0, 0}, {4, 4, 4}};
  for (size_t fault = 0; fault < 12; fault++) {
    CAPTURE(fault);
    Call bad = good;
    const size_t which = fault % 3;
    if (fault / 3 == 0) (which == 0 ? bad.m : which == 1 ? bad.n : bad.k) = 0;
    if (fault / 3 == 1) bad.buffers[which] = nullptr;
    if (fault / 3 == 2) bad.offsets[which] = 33;
    if (fault / 3 == 3) bad.leading[which] = 3;
    CHECK(status(ours, bad) == status(theirs, bad));
    CHECK(status(ours, bad) != CLBlastSuccess);
  }

  const auto strided = [&](void* library, size_t batch) {
    return FUNCTION_OF(library, CLBlastSgemmStridedBatched)(
        CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, 4, 4, 4, 10, ones(), 0, 4, 0,
        ones(), 0, 4, 16, 1, c(), 0, 4, 16, batch, &user.queue(), nullptr);
  };
  CHECK(strided(ours, 0) == CLBlastInvalidBatchCount);
  CHECK(strided(ours, 4) == CLBlastInsufficientMemoryB);
  CHECK(strided(ours, 2) == CLBlastSuccess);
  CHECK(status(ours, good) == CLBlastSuccess);
  const float alphas[] = {100, 100};
  const float betas[] = {1, 1};
  const size_t offsets[] = {16, 32};
  CHECK(FUNCTION_OF(ours, CLBlastSgemmBatched)(CLBlastLayoutRowMajor, CLBlastTransposeNo,
                                               CLBlastTransposeNo, 4, 4, 4, alphas, ones(), offsets,
                                               4, ones(), offsets, 4, betas, c(), offsets, 4, 2,
                                               &user.queue(), nullptr) == CLBlastSuccess);
  // An irregular batch goes to CLBlast, which sees that B is short before it does the first
  // product.
  const size_t far[] = {0, 33};
  const float unlike[] = {1, 2};
  CHECK(FUNCTION_OF(ours, CLBlastSgemmBatched)(
            CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, 4, 4, 4, unlike, ones(),
            offsets, 4, ones(), far, 4, betas, c(), offsets, 4, 2, &user.queue(),
            nullptr) == CLBlastInsufficientMemoryB);
  CHECK(FUNCTION_OF(ours, CLBlastClearCache)() == CLBlastSuccess);
  user.queue.finish();
  const Floats result = user.download(c);
  CHECK(Floats{result[15], result[31], result[47]} == Floats{44, 440, 400});
}
