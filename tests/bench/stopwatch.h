// What bench_bare and bench_client share, so that both sides of a ratio are timed alike.
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "emulator/base/histogram.h"
#include "emulator/base/task.h"

enum { PIPELINE_DEPTH = 64, LEAST_STEPS = 3 };

static inline void require(bool holds, const char *problem) {
  if (holds) return;
  (void)fprintf(stderr, "%s\n", problem);
  exit(1);
}

// Written all over, so that its pages exist.
static inline char *patterned(size_t bytes) {
  char *data = malloc(bytes);
  require(data, "out of memory");
  for (size_t i = 0; i < bytes; i++) data[i] = (char)(i % 127);
  return data;
}

// Repeats a step for so long, and prints its median microseconds per message on a line.
static inline void print_median(void (*step)(void), int messages, int64_t milliseconds) {
  wp_histogram times = {0};
  step();
  const int64_t stop = wp_now_ns() + milliseconds * 1000000;
  for (int i = 0; i < LEAST_STEPS || wp_now_ns() < stop; i++) {
    const int64_t began = wp_now_ns();
    step();
    wp_histogram_add(&times, wp_now_ns() - began);
  }
  printf("%f\n", (double)wp_histogram_quantile(&times, 0.5) / 1e3 / messages);
}
