// What makes the CLBlast drop-in a whole libclblast.so: each of CLBlast's other routines is a jump
// to the real one.

#include <clblast_c.h>
#include <dlfcn.h>

#include <string>
#include <vector>

#include "base/loaded_library.h"
#include "drop_in/settings.h"
#include "drop_in/tally.h"

// For each routine, a function that jumps to the address in its Forward. The functions are weak, so
// that those of the drop-in take their place. A jump needs no signature, and keeps every argument.
asm(R"(
.macro forward name
  .pushsection .text
  .weak \name
  .type \name, @function
\name:
  endbr64
  jmp *1f(%rip)
  .size \name, . - \name
  .section .rodata
2:
  .asciz "\name"
  .section .data.sgemm_forwards, "aw"
1:
  .quad 0, 2b
  .popsection
.endm

.pushsection .data.sgemm_forwards, "aw"
.balign 8
sgemm_first_forward:
)"
#include "clblast_routines.inc"
    R"(
sgemm_end_of_forwards:
.popsection
)");

struct Forward {
  void* target;
  const char* name;
};

extern "C" __attribute__((visibility("hidden"))) Forward sgemm_first_forward[],
    sgemm_end_of_forwards[];

namespace sgemm {
namespace {

// Where the loader would look for it. Asked for it by name, the loader would give us ourselves.
std::vector<std::string> library_folders() {
  void* const handle = dlopen(library_of(sgemm_first_forward).c_str(), RTLD_LAZY | RTLD_NOLOAD);
  std::vector<std::string> folders;
  Dl_serinfo size{};
  if (handle != nullptr && dlinfo(handle, RTLD_DI_SERINFOSIZE, &size) == 0) {
    std::vector<Dl_serinfo> room(size.dls_size / sizeof size + 1, size);
    const Dl_serpath* const paths = room.front().dls_serpath;
    if (dlinfo(handle, RTLD_DI_SERINFO, room.data()) == 0) {
      for (unsigned i = 0; i < size.dls_cnt; i++) folders.emplace_back(paths[i].dls_name);
    }
  }
  folders.emplace_back("/usr/local/lib");  // the loader knows this one only from its cache
  return folders;
}

void* open_real_library() {
  for (const std::string& folder : library_folders()) {
    const std::string path = folder + "/libclblast.so.1";
    void* const library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
    // Only a stand-in needs libsgemm.
    if (library == nullptr || dlsym(library, "sgemm_version") != nullptr) continue;
    if (is_verbose()) say("CLBlast's other routines are those of %s", path.c_str());
    return library;
  }
  return nullptr;
}

CLBlastStatusCode missing_routine() {
  say("this routine needs the real libclblast.so.1, which was not found or lacks it; install "
      "CLBlast, or add its folder to the end of LD_LIBRARY_PATH");
  return CLBlastNotImplemented;
}

__attribute__((constructor)) void find_routines() {
  void* const library = open_real_library();
  for (Forward* forward = sgemm_first_forward; forward != sgemm_end_of_forwards; forward++) {
    void* const routine = library != nullptr ? dlsym(library, forward->name) : nullptr;
    forward->target = routine != nullptr ? routine : reinterpret_cast<void*>(missing_routine);
  }
  dlerror();  // the program may ask next, and none of these errors is its own
}

}  // namespace
}  // namespace sgemm
