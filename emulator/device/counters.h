// What a kernel did, counted as it executed.
#pragma once

#include <stdint.h>

typedef enum {
  WP_STEPS,
  WP_GM_READ_BYTES,
  WP_GM_WRITE_BYTES,
  WP_L2_READ_BYTES,
  WP_L2_WRITE_BYTES,
  WP_DMA_LOADS,
  WP_DMA_LOAD_ROWS,
  WP_DMA_STORES,
  WP_DMA_STORE_ROWS,
  WP_VECTOR_FUNCTIONS,
  WP_VECTOR_LOADS,
  WP_VECTOR_STORES,
  WP_VECTOR_GATHERS,
  WP_VECTOR_ARITHMETIC,
  WP_VECTOR_CASTS,
  WP_VECTOR_DIVIDES,
  WP_INTEGER_DIVIDES,
  WP_CHAINED_DIVIDES,
  WP_DIVIDE_WAITS,
  WP_VECTOR_REDUCTIONS,
  WP_VECTOR_TRANSPOSES,
  WP_VECTOR_ACTIVE_LANES,
  WP_VECTOR_LANES,
  WP_GATHER_CONFLICTS,
  WP_UB_VECTOR_INSTRUCTIONS,
  WP_UB_VECTOR_REPEATS,  // of all but the next two
  WP_UB_REDUCTION_REPEATS,
  WP_UB_TRANSPOSE_REPEATS,  // 16 blocks each
  WP_UB_VECTOR_CONFLICTS,   // further passes over the UB's banks
  WP_SIMT_CALLS,
  WP_WARPS,
  WP_WARP_INSTRUCTIONS,
  WP_DIVERGENT_INSTRUCTIONS,
  WP_WARP_ACTIVE_LANES,
  WP_WARP_ACCESSES,
  WP_WARP_SECTORS,
  WP_WARP_WAITS,
  WP_WARP_FETCHES,
  WP_WARP_UB_ACCESSES,
  WP_WARP_BANK_CONFLICTS,
  WP_WARP_SPILLS,
  WP_SCALAR_INSTRUCTIONS,
  WP_COUNTER_COUNT
} wp_counter;

extern const char *const wp_counter_names[WP_COUNTER_COUNT];

typedef struct {
  int64_t of[WP_COUNTER_COUNT];
} wp_counters;

// Saturates, since a profile can describe more work than any run could do.
void wp_counters_add(wp_counters *sum, const wp_counters *part, int64_t times);

// Multiplies by numerator / denominator, rounding to the nearest.
void wp_counters_scale(wp_counters *counters, int64_t numerator, int64_t denominator);
