// The helpers that a course's util.h offers to host code.
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static double sgemm_timers[64];

static inline double sgemm_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static inline void timer_start(int timer) { sgemm_timers[timer & 63] = sgemm_seconds(); }

// The seconds since that timer's start.
static inline double timer_stop(int timer) { return sgemm_seconds() - sgemm_timers[timer & 63]; }

static inline void alloc_mat(float** matrix, int rows, int columns) {
  *matrix = (float*)aligned_alloc(64, (sizeof(float) * rows * columns + 63) / 64 * 64);
  if (*matrix == NULL) exit(EXIT_FAILURE);
}

static inline void zero_mat(float* matrix, int rows, int columns) {
  memset(matrix, 0, sizeof(float) * rows * columns);
}

static inline void rand_mat(float* matrix, int rows, int columns) {
  for (size_t i = 0; i < (size_t)rows * columns; i++) matrix[i] = (float)drand48() - 0.5f;
}

static inline void print_mat(const float* matrix, int rows, int columns) {
  for (size_t i = 0; i < (size_t)rows * columns; i++)
    printf("%+.3f%c", matrix[i], (i + 1) % columns == 0 ? '\n' : ' ');
}
