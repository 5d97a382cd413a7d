// The work of `sgemm transfer`: it reads and writes every word once.
//
// Set by the host:
//   RUN   words of a work-item

__kernel void increment(__global uint* words, ulong count) {
  const ulong first = get_global_id(0) * RUN;
  const ulong end = min(first + RUN, count);
  for (ulong i = first; i < end; i++) words[i]++;
}
