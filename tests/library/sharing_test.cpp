// Queues, threads and contexts, and what the library holds for them.

#include <malloc.h>

#include <future>

#include "library/spy.h"
#include "library/user.h"
#include "support/processes.h"

namespace {

cl_int status_of(const sgemm::Event& event) {
  return cl::Event(event.get(), true).getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>();
}

}  // namespace

TEST_CASE("a call returns at once, waits for its wait list, and has ended when its event has") {
  const User user(GENERATE(0, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE));
  for (const sgemm::Arithmetic arithmetic : arithmetics_of(user)) {
    // Deep enough for a GPU to share out K, in several kernels with a workspace between them.
    constexpr size_t kSide = 32;
    constexpr size_t kDepth = 8192;
    const cl::Buffer ones = user.upload(Floats(kSide * kDepth, 1));
    const cl::Buffer c = user.upload(Floats(kSide * kSide, 1));
    const sgemm::Product add{.m = kSide,
                             .n = kSide,
                             .k = kDepth,
                             .a = {ones()},
                             .b = {ones()},
                             .c = {c()},
                             .beta = 2,
                             .arithmetic = arithmetic};
    cl::UserEvent gate(user.context);
    const sgemm::Event first = sgemm::gemm(user.queue(), add, {gate()});
    const sgemm::Event empty = sgemm::gemm(user.queue(), {}, {first.get()});
    const sgemm::Event second = sgemm::gemm(user.queue(), add, {empty.get()});
    user.queue.flush();
    CHECK(!comes_true(
        [&] { return status_of(first) == CL_COMPLETE || status_of(empty) == CL_COMPLETE; }, 0.2));
    gate.setStatus(CL_COMPLETE);
    second.wait();
    CHECK(user.download(c) == Floats(kSide * kSide, 3 * kDepth + 4));
  }
}

TEST_CASE("threads may share a queue or a context, have their own, and release meanwhile") {
  const User shared(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const std::vector<sgemm::Arithmetic> arithmetics = arithmetics_of(shared);
  const auto work = [&](size_t thread) {
    User own;
    if (thread % 3 != 0) own.context = shared.context;
    if (thread % 3 == 1) own.queue = shared.queue;
    if (thread % 3 == 2) own.queue = cl::CommandQueue(shared.context, shared.device);
    int right = 0;
    for (size_t round = 0; round < 30; round++) {
      const Sample sample({.m = 8,
                           .n = 12,
                           .k = 1000 + 4 * thread,
                           .a = {.leading = 1100},
                           .b = {.leading = 12},
                           .c = {.leading = 16},
                           .alpha = float(1 + thread),
                           .beta = float(round % 2),
                           .arithmetic = arithmetics[round % arithmetics.size()]});
      right += int{sample.is_solved_on(own)};
      if (thread == 0 && round % 10 == 5) sgemm::release();
    }
    return right;
  };
  std::vector<std::future<int>> threads(6);
  for (size_t thread = 0; thread < threads.size(); thread++)
    threads[thread] = std::async(std::launch::async, work, thread);
  for (std::future<int>& thread : threads) CHECK(thread.get() == 30);
}

TEST_CASE("each thread has its own message") {
  CHECK_THROWS(sgemm::gemm(nullptr, {}));
  CHECK(std::async(std::launch::async, [] { return std::string(sgemm_error_message()); })
            .get()
            .empty());
  CHECK_THAT(sgemm_error_message(), Has("the queue is null"));
}

TEST_CASE("release lets go of the context and the queue, and the next call starts afresh") {
  const User user;
  const auto holders = [&] {
    return std::pair{user.context.getInfo<CL_CONTEXT_REFERENCE_COUNT>(),
                     user.queue.getInfo<CL_QUEUE_REFERENCE_COUNT>()};
  };
  const auto before = holders();
  for (int round = 0; round < 2; round++) {
    CHECK(user.can_multiply());
    CHECK(holders().first > before.first);
    sgemm::release(round == 0 ? user.context() : nullptr);
    CHECK(comes_true([&] { return holders().first == before.first; }, 5));
    CHECK(comes_true([&] { return holders().second == before.second; }, 5));
  }
}

TEST_CASE("100,000 warm calls make no buffer, compile nothing, and keep no memory") {
  const User user(GENERATE(0, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE));
  const cl::Buffer ones = user.upload(Floats(4 * 1024, 1));
  const cl::Buffer c = user.upload(Floats(16));
  const auto call = [&](int times) {
    for (int burst = 0; burst < times / 20; burst++) {
      sgemm::Event last = sgemm::gemm(user.queue(), {});
      for (int i = 0; i < 20; i++)
        last = sgemm::gemm(user.queue(), {4, 4, 1024, {ones()}, {ones()}, {c()}}, {last.get()});
      last.wait();
    }
    return int64_t(mallinfo2().uordblks + mallinfo2().hblkhd);
  };
  const int64_t before = call(2000);
  spy.buffers_made = spy.sources_compiled = 0;
  // The smallest leak there can be would come to 3 MB.
  CHECK(call(100000) - before < 300000);
  CHECK(spy.buffers_made == 0);
  CHECK(spy.sources_compiled == 0);
  CHECK(user.download(c) == Floats(16, 1024));
}
