// The OpenMP team.
#pragma once

#include <stdatomic.h>

#include "emulator/base/numbers.h"
#include "emulator/base/task.h"

// Calls `work` once on each of the slice's threads, numbered from 0, and waits for all of them.
void wp_on_each_thread(wp_slice slice, void (*work)(void *context, int thread), void *context);

// Units of work that threads claim in order, a few at a time.
typedef struct {
  int64_t units;
  int64_t longest;
  _Alignas(64) atomic_int_fast64_t claimed;
} wp_claims;

// Empty if none is left. Claims shrink toward the end, so that the threads finish together.
static inline wp_range wp_claim(wp_claims *self, int threads) {
  enum { CLAIMS_PER_THREAD = 4 };
  int64_t left = self->units - atomic_load_explicit(&self->claimed, memory_order_relaxed);
  if (left <= 0) return (wp_range){0};
  int64_t count = wp_clamp(left / CLAIMS_PER_THREAD / threads, 1, self->longest);
  int64_t first = atomic_fetch_add_explicit(&self->claimed, count, memory_order_relaxed);
  return (wp_range){first, wp_clamp(self->units - first, 0, count)};
}
