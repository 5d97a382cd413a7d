// Counts the rounds of one long loop. Some drivers end a loop early, and say nothing of it.
__kernel void count(volatile __global uint* counter, uint rounds) {
  for (uint round = 0; round < rounds; round++) *counter += 1;
}
