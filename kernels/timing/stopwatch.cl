// Helpers that run outside the time of a call.

// Keeps the device busy while the host queues the call, so that the host's delays are not timed.
__kernel void hold(__global uint* sink, uint steps) {
  uint state = steps;
  for (uint step = 0; step < steps; step++) state = (state ^ (state >> 7)) * 2654435761u + step;
  *sink = state;
}

// Pushes everything else out of the caches. A plain fill might bypass them.
__kernel void evict(__global uint4* scratch) { scratch[get_global_id(0)] += 1u; }

// Is never run. What the driver reports of it shows how the driver counts local memory.
__kernel void has_4096_local_bytes(__global uint* values) {
  __local uint words[1024];
  words[get_local_id(0)] = values[get_local_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  *values = words[*values];
}
