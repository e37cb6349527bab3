#include "emulator/device/simt/page_lock.h"

#include <sched.h>

enum { LOG2_LOCKS = 10, SPINS = 2000 };

static struct { _Alignas(64) atomic_bool is_held; } locks[1 << LOG2_LOCKS];

wp_page_hold wp_move_hold(wp_page_hold hold, uintptr_t page) {
  wp_end_hold(&hold);
  const uint64_t hash = page * UINT64_C(0x9e3779b97f4a7c15) >> (64 - LOG2_LOCKS);  // Fibonacci hashing
  hold = (wp_page_hold){page, &locks[hash].is_held};
  while (atomic_exchange_explicit(hold.lock, true, memory_order_acquire)) {
    for (int spins = 0; atomic_load_explicit(hold.lock, memory_order_relaxed); spins++) {
      if (spins >= SPINS) sched_yield();  // its holder may have lost its CPU
    }
  }
  return hold;
}
