#pragma once

namespace sgemm {

// The main function of a worker process: answers requests until the parent goes.
int serve();

}  // namespace sgemm
