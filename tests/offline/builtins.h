// What AMD's device libraries supply to a kernel, as far as ours use it. A call would cost
// registers that the real ones do not, so one that is missing here fails the test.
#define BUILT_IN static __attribute__((overloadable, always_inline))
#define ON_AXIS(name)                          \
  (axis == 0   ? __builtin_amdgcn_##name##_x() \
   : axis == 1 ? __builtin_amdgcn_##name##_y() \
               : __builtin_amdgcn_##name##_z())

BUILT_IN size_t get_local_id(uint axis) { return ON_AXIS(workitem_id); }
BUILT_IN size_t get_local_size(uint axis) { return ON_AXIS(workgroup_size); }
BUILT_IN size_t get_group_id(uint axis) { return ON_AXIS(workgroup_id); }
BUILT_IN size_t get_num_groups(uint axis) {
  return ON_AXIS(grid_size) / (uint)get_local_size(axis);
}
BUILT_IN size_t get_global_id(uint axis) {
  return get_group_id(axis) * get_local_size(axis) + get_local_id(axis);
}
BUILT_IN void barrier(cl_mem_fence_flags flags) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

#define ORDERED(T)                                   \
  BUILT_IN T min(T x, T y) { return y < x ? y : x; } \
  BUILT_IN T max(T x, T y) { return x < y ? y : x; }
ORDERED(int)
ORDERED(uint)
ORDERED(long)
ORDERED(ulong)

BUILT_IN int clz(int x) { return x == 0 ? 32 : __builtin_clz(x); }
BUILT_IN int isnan(float x) { return x != x; }
BUILT_IN int4 isnan(float4 x) { return x != x; }
BUILT_IN uint4 convert_uint4(float4 x) { return __builtin_convertvector(x, uint4); }
