// Wraps cp.async, which copies from global to local memory on sm_80 and later. A copy takes no
// registers and does not block. Copies are committed in groups, and awaited by the group.
#include "common/basics.cl"

#if EMULATED

INLINE void cp_async(__local float* to, __global const float* from, int floats, bool present) {
  for (int i = 0; i < floats; i++) to[i] = present ? from[i] : 0.0f;
}
INLINE void cp_async_if(bool wanted, __local uint4* to, __global const uint4* from) {
  if (wanted) *to = *from;
}
INLINE void cp_async_commit(void) {}
#define CP_ASYNC_WAIT(open_groups)
// OpenCL has no barrier for a warp, so the whole work-group must come to this one.
INLINE void warp_barrier(void) { barrier(CLK_LOCAL_MEM_FENCE); }

#else

// Copies one float or four. Unless they are `present`, nothing is read and they become zeros.
INLINE void cp_async(__local float* to, __global const float* from, int floats, bool present) {
#define COPY_AS(cache, bytes)                                             \
  __asm__ volatile("{.reg .pred p; setp.eq.u32 p, %2, 0; cp.async." cache \
                   ".shared.global [%0], "                                \
                   "[%1], " bytes ", p;}" ::"r"((uint)(size_t)to),        \
                   "l"(from), "r"((uint)present)                          \
                   : "memory")
  if (floats == 4)
    COPY_AS("cg", "16");
  else
    COPY_AS("ca", "4");
}
INLINE void cp_async_if(bool wanted, __local uint4* to, __global const uint4* from) {
  __asm__ volatile(
      "{.reg .pred p; setp.ne.u32 p, %2, 0; @p cp.async.cg.shared.global [%0], [%1], 16;}" ::"r"(
          (uint)(size_t)to),
      "l"(from), "r"((uint)wanted)
      : "memory");
}
INLINE void cp_async_commit(void) { __asm__ volatile("cp.async.commit_group;" ::: "memory"); }
// Waits until no more than so many of the latest groups are on their way.
#define CP_ASYNC_WAIT(open_groups) \
  __asm__ volatile("cp.async.wait_group %0;" ::"n"(open_groups) : "memory")
INLINE void warp_barrier(void) { __asm__ volatile("bar.warp.sync -1;" ::: "memory"); }

#endif
