#include "library/user.h"

using sgemm::Arithmetic;
using sgemm::Product;

namespace {

sgemm_status status_of(cl_command_queue queue, const Product& product,
                       const std::vector<cl_event>& after = {}) {
  try {
    sgemm::gemm(queue, product, after).wait();
    return SGEMM_SUCCESS;
  } catch (const sgemm::Error& error) {
    return error.status();
  }
}

// One of the 1024 cases of CLBlast's testers: each size and leading dimension is 7 or 64.
Product clblast_case(unsigned bits) {
  const auto bit = [&](int place) { return (bits >> place & 1) != 0; };
  const auto size = [&](int place) { return size_t{bit(place) ? 64U : 7U}; };
  return {.m = size(0),
          .n = size(1),
          .k = size(2),
          .a = {.leading = size(3)},
          .b = {.leading = size(4)},
          .c = {.leading = size(5)},
          .alpha = 3.14f,
          .beta = 3.14f,
          .layout = bit(6) ? sgemm::Layout::column_major : sgemm::Layout::row_major,
          .transpose_a = bit(7),
          .transpose_b = bit(8),
          .batch = bit(9) ? 3U : 1U};
}

sgemm_status expected_status(const Product& product) {
  const bool row_major = product.layout == sgemm::Layout::row_major;
  if (*product.a.leading < (row_major != product.transpose_a ? product.k : product.m))
    return SGEMM_INVALID_LEADING_A;
  if (*product.b.leading < (row_major != product.transpose_b ? product.n : product.k))
    return SGEMM_INVALID_LEADING_B;
  return *product.c.leading < (row_major ? product.n : product.m) ? SGEMM_INVALID_LEADING_C : 0;
}

}  // namespace

TEST_CASE("the cases of CLBlast's testers are solved or refused, in each arithmetic") {
  const User user;
  const cl::Buffer roomy = user.upload(Floats(3 * 64 * 64));
  for (const Arithmetic arithmetic : arithmetics_of(user)) {
    unsigned solved = 0;
    for (unsigned bits = 0; bits < 1024; bits++) {
      CAPTURE(bits, arithmetic);
      Product product = clblast_case(bits);
      product.arithmetic = arithmetic;
      if (const sgemm_status refusal = expected_status(product)) {
        product.a.buffer = product.b.buffer = product.c.buffer = roomy();
        REQUIRE(status_of(user.queue(), product) == refusal);
        continue;
      }
      REQUIRE(Sample(product).is_solved_on(user));
      // And in turn, the offsets and scalars of their -full_test.
      const float scalars[] = {0, 1, 3.14f};
      product.alpha = scalars[solved % 3];
      product.beta = scalars[solved / 3 % 3];
      product.a.offset = solved % 2 * 10;
      product.b.offset = solved / 2 % 2 * 10;
      product.c.offset = solved / 4 % 2 * 10;
      REQUIRE(Sample(product).is_solved_on(user));
      solved++;
    }
    CHECK(solved == 2 * 234);
  }
}

TEST_CASE("a batch may share an input, or interleave its results") {
  const User user;
  for (const Arithmetic arithmetic : arithmetics_of(user)) {
    CHECK(Sample({9,
                  10,
                  11,
                  {.leading = 11, .batch_stride = 0},
                  {.leading = 10},
                  {.leading = 50, .batch_stride = 10},
                  1,
                  0,
                  sgemm::Layout::row_major,
                  false,
                  false,
                  5,
                  arithmetic})
              .is_solved_on(user));
  }
}

TEST_CASE("what is not touched needs no buffer, and an empty product still gives its event") {
  const User user;
  CHECK(status_of(user.queue(), {0, 5, 5}) == SGEMM_SUCCESS);
  CHECK(status_of(user.queue(), {5, 0, 5}) == SGEMM_SUCCESS);
  CHECK(status_of(user.queue(), {.m = 5, .n = 5, .k = 5, .batch = 0}) == SGEMM_SUCCESS);
  const cl::Buffer c = user.upload({1, 2, 3, 4, NAN});
  CHECK(status_of(user.queue(), {.m = 2, .n = 2, .k = 0, .c = {c()}, .beta = 2}) == SGEMM_SUCCESS);
  CHECK(user.download(c)[3] == 8);
  CHECK(status_of(user.queue(), {.m = 1, .n = 2, .k = 9, .c = {c(), 3}, .alpha = 0}) == 0);
  CHECK(user.download(c) == Floats{2, 4, 6, 0, 0});
}

TEST_CASE("a bad argument gets its status and a message, and changes nothing") {
  const User user;
  const User other;
  const cl::Buffer input = user.upload(Floats(100, 1));
  const cl::Buffer c = user.upload(Floats(100, 7));
  const cl::Buffer foreign = other.upload(Floats(100));
  const Product good{10, 10, 10, {input()}, {input()}, {c()}};
  const auto refusal = [&](const std::function<void(Product&)>& spoil) {
    Product product = good;
    spoil(product);
    const sgemm_status status = status_of(user.queue(), product);
    return std::to_string(status) + ": " + sgemm_error_message();
  };
  // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): the mistake that is tested
  CHECK_THAT(refusal([](Product& p) { p.layout = {}; }), Has("1: the layout is 0"));
  CHECK_THAT(refusal([](Product& p) { p.arithmetic = Arithmetic{9}; }), Has("1: the arithmetic"));
  CHECK_THAT(refusal([](Product& p) { p.a.offset = size_t(-1); }), Has("1: the offset"));
  CHECK_THAT(refusal([](Product& p) { p.n = size_t(-3); }), Has("2: N is -3"));
  CHECK_THAT(refusal([](Product& p) { p.k = size_t{1} << 31; }), Has("2: K is 2147483648"));
  CHECK_THAT(refusal([](Product& p) { p.b.leading = 9; }),
             Has("11: the leading dimension of B is 9, and must be at least 10"));
  CHECK_THAT(refusal([](Product& p) { p.a.buffer = nullptr; }), Has("20: the buffer of A is null"));
  CHECK_THAT(refusal([&](Product& p) { p.c.buffer = foreign(); }),
             Has("22: the buffer of C belongs to another context"));
  CHECK_THAT(refusal([](Product& p) { p.b.offset = 1; }),
             Has("31: the buffer of B holds 100 floats, and must hold 101"));
  CHECK_THAT(refusal([](Product& p) { p.c.leading = size_t{1} << 62; }), Has("32: "));
  CHECK_THAT(refusal([](Product& p) { p.batch = 2; }), Has("30: "));
  CHECK_THAT(refusal([&](Product& p) {
               p = {4, 4, 4, {input()}, {input()}, {c(), 0, 6, 9}}, p.batch = 2;
             }),
             Has("1: with a batch stride of 9, the matrices of C overlap"));
  CHECK(status_of(nullptr, good) == CL_INVALID_COMMAND_QUEUE);
  CHECK(status_of(user.queue(), good, {nullptr}) == CL_INVALID_EVENT_WAIT_LIST);
  cl::UserEvent foreign_event(other.context);
  foreign_event.setStatus(CL_COMPLETE);
  CHECK(status_of(user.queue(), good, {foreign_event()}) == CL_INVALID_CONTEXT);

  cl_event event = nullptr;
  CHECK(sgemm_gemm(SGEMM_ROW_MAJOR, SGEMM_TRANSPOSE, 'T', 10, 10, 10, 1, input(), 0, 10, input(), 0,
                   10, 0, c(), 0, 10, SGEMM_DEFAULT, user.queue(), 0, nullptr,
                   &event) == SGEMM_INVALID_VALUE);
  CHECK_THAT(sgemm_error_message(), Has("the transpose of B"));
  CHECK(event == nullptr);
  user.queue.finish();
  CHECK(user.download(c) == Floats(100, 7));
}

TEST_CASE("split is chosen by the argument, or by the environment where the device can run it") {
  const User user;
  // Its two FP16 parts cannot hold this number.
  const float odd = 1 + 0x1.555554p-1f;
  const cl::Buffer a = user.upload({odd});
  const cl::Buffer one = user.upload({1});
  const cl::Buffer c = user.upload({0});
  const auto is_exact = [&](Arithmetic arithmetic) {
    sgemm::gemm(
        user.queue(),
        {.m = 1, .n = 1, .k = 1, .a = {a()}, .b = {one()}, .c = {c()}, .arithmetic = arithmetic})
        .wait();
    return user.download(c)[0] == odd;
  };
  const bool has_split = arithmetics_of(user).size() == 2;
  CHECK(is_exact(Arithmetic::by_default));
  if (has_split) {
    CHECK(!is_exact(Arithmetic::split));
  } else {
    CHECK_THROWS_WITH(is_exact(Arithmetic::split), Has("tensor cores"));
  }
  const Setting split("SGEMM_ARITHMETIC", " Split");
  CHECK(is_exact(Arithmetic::by_default) == !has_split);
  CHECK(is_exact(Arithmetic::fp32));
  CHECK(is_exact(Arithmetic::automatic));
  const Setting automatic("SGEMM_ARITHMETIC", "AUTO");
  CHECK(is_exact(Arithmetic::by_default));
  const Setting wrong("SGEMM_ARITHMETIC", "tf32");
  CHECK_THROWS_WITH(is_exact(Arithmetic::by_default),
                    "SGEMM_ARITHMETIC must be fp32, split or auto, not 'tf32'");
}
