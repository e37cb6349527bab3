// Makes global memory's atomics, and the race check's stamps, safe among host threads. One lock serves a run
// of lanes in the same 64 KiB page, which costs less than an atomic instruction for each.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum { WP_LOCKED_PAGE_SHIFT = 16 };

// Starts zeroed.
typedef struct {
  uintptr_t page;
  atomic_bool *lock;
} wp_page_hold;

// Ends the hold, and returns one of that page.
wp_page_hold wp_move_hold(wp_page_hold hold, uintptr_t page);

static inline uintptr_t wp_page_of(const void *address) { return (uintptr_t)address >> WP_LOCKED_PAGE_SHIFT; }

static inline void wp_hold_page(wp_page_hold *hold, const void *address) {
  if (wp_page_of(address) != hold->page) *hold = wp_move_hold(*hold, wp_page_of(address));
}

static inline void wp_end_hold(wp_page_hold *hold) {
  if (hold->lock) atomic_store_explicit(hold->lock, false, memory_order_release);
}
