// Helpers that run just before a timed call, outside its time.

// Keeps the device busy while the host queues the call, so that the host's delays are not timed.
__kernel void hold(__global uint* sink, uint steps) {
  uint state = steps;
  for (uint step = 0; step < steps; step++) state = (state ^ (state >> 7)) * 2654435761u + step;
  *sink = state;
}

// Pushes everything else out of the caches. A plain fill might bypass them.
__kernel void evict(__global uint4* scratch) { scratch[get_global_id(0)] += 1u; }
