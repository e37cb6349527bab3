// Random kernels whose every result is defined, in the part of C++ that is also C.
#pragma once

#include <stdint.h>

enum {
  RANDOM_INPUTS = 256,   // of each type
  RANDOM_RESULTS = 24,   // for each thread
  RANDOM_COUNTERS = 16,  // that all threads add to
};

// Defines `void kernel(const uint64_t *longs, const uint32_t *words, const float *floats, uint64_t *results,
// uint32_t *counters, uint32_t word, uint64_t wide)`, which as C does the work of one thread. In the mixed
// form the entry starts this many threads, up to 256; 0 asks for the pure form. The caller frees the text.
char *write_random_kernel(uint64_t *state, int mixed_threads);

// What a C compiler needs before that text.
extern const char random_kernel_prelude[];
