#include "core/status.h"

namespace sgemm {

std::string_view to_string(Status status) {
  switch (status) {
    case Status::ok:
      return "ok";
    case Status::wrong:
      return "wrong";
    case Status::unsafe:
      return "unsafe";
    case Status::crash:
      return "crash";
    case Status::timeout:
      return "timeout";
    case Status::build_error:
      return "build_error";
    case Status::refused:
      return "refused";
    case Status::no_launch:
      return "no_launch";
    case Status::unsupported:
      return "unsupported";
  }
  return "crash";
}

}  // namespace sgemm
