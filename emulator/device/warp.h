// Counting what a warp does, for the trace functions of SIMT kernels.
#pragma once

#include "emulator/device/tracer.h"

// `active` of the warp's `live` lanes execute the instructions; a live lane that does not has diverged.
static inline void wp_count_warp_instructions(wp_tracer *tracer, int64_t instructions, int64_t active,
                                              int64_t live) {
  wp_count(tracer, WP_WARP_INSTRUCTIONS, instructions);
  wp_count(tracer, WP_WARP_ACTIVE_LANES, instructions * active);
  if (active < live) wp_count(tracer, WP_DIVERGENT_INSTRUCTIONS, instructions);
}

// Counts the sectors that byte ranges touch. The ranges must come in ascending order of their starts.
typedef struct {
  int64_t count;
  int64_t next;  // the first sector not yet counted
} wp_sector_count;

static inline void wp_touch_sectors(wp_sector_count *sectors, int64_t offset, int64_t bytes) {
  int64_t first = wp_max(offset >> WP_SECTOR_SHIFT, sectors->next);
  sectors->next = wp_max(((offset + bytes - 1) >> WP_SECTOR_SHIFT) + 1, first);
  sectors->count += sectors->next - first;
}

// One instruction in which the lanes read, or write, consecutive elements.
bool wp_trace_warp_read(wp_tracer *tracer, int slot, int64_t offset, int64_t bytes);
bool wp_trace_warp_write(wp_tracer *tracer, int slot, int64_t offset, int64_t bytes);

// The registers that a thread lacks if it needs `needed` and its block has `threads`.
int64_t wp_spilled_registers(const wp_chip *chip, int64_t threads, int64_t needed);
