// What a plan takes for granted that the vendor's kernel, as it is compiled, does not do.
#pragma once

#include "emulator/emulator.h"

// Bits of a set.
typedef enum {
  WP_CHANGE_BUFFERS = 1 << 0,
  WP_CHANGE_THREADS = 1 << 1,
  WP_CHANGE_INDEX_BITS = 1 << 2,
  WP_CHANGE_STORE = 1 << 3,
  WP_CHANGE_SPLIT = 1 << 4,
  WP_CHANGE_PIECE = 1 << 5,
} wp_kernel_change;

// Adds `kernel_changes` to the map that is open.
void wp_plan_write_kernel_changes(const wp_plan *plan, wp_writer *out);
