// What a kernel did, counted as it executed.
#pragma once

#include <stdint.h>

#define WP_COUNTERS(X)                                                                           \
  X(WP_STEPS, "steps")                                                                           \
  X(WP_GM_READ_BYTES, "gm_read_bytes")                                                           \
  X(WP_GM_WRITE_BYTES, "gm_write_bytes")                                                         \
  X(WP_L2_READ_BYTES, "l2_read_bytes")                                                           \
  X(WP_L2_WRITE_BYTES, "l2_write_bytes")                                                         \
  X(WP_DMA_LOADS, "dma_loads")                                                                   \
  X(WP_DMA_LOAD_ROWS, "dma_load_rows")                                                           \
  X(WP_DMA_STORES, "dma_stores")                                                                 \
  X(WP_DMA_STORE_ROWS, "dma_store_rows")                                                         \
  X(WP_VECTOR_FUNCTIONS, "vector_functions")                                                     \
  X(WP_VECTOR_LOADS, "vector_loads")                                                             \
  X(WP_VECTOR_STORES, "vector_stores")                                                           \
  X(WP_VECTOR_GATHERS, "vector_gathers")                                                         \
  X(WP_VECTOR_ARITHMETIC, "vector_arithmetic")                                                   \
  X(WP_VECTOR_CASTS, "vector_casts")                                                             \
  X(WP_VECTOR_DIVIDES, "vector_divides")                                                         \
  X(WP_INTEGER_DIVIDES, "vector_integer_divides")                                                \
  X(WP_CHAINED_DIVIDES, "vector_chained_divides")                                                \
  X(WP_DIVIDE_WAITS, "vector_divide_waits")                                                      \
  X(WP_VECTOR_REDUCTIONS, "vector_reductions")                                                   \
  X(WP_VECTOR_TRANSPOSES, "vector_transposes")                                                   \
  X(WP_VECTOR_ACTIVE_LANES, "vector_active_lanes")                                               \
  X(WP_VECTOR_LANES, "vector_lanes")                                                             \
  X(WP_GATHER_CONFLICTS, "gather_bank_conflicts")                                                \
  X(WP_UB_VECTOR_INSTRUCTIONS, "ub_vector_instructions")                                         \
  X(WP_UB_VECTOR_REPEATS, "ub_vector_repeats") /* of all but the next two */                     \
  X(WP_UB_REDUCTION_REPEATS, "ub_reduction_repeats")                                             \
  X(WP_UB_TRANSPOSE_REPEATS, "ub_transpose_repeats")    /* 16 blocks each */                     \
  X(WP_UB_VECTOR_CONFLICTS, "ub_vector_bank_conflicts") /* further passes over the UB's banks */ \
  X(WP_SIMT_CALLS, "simt_calls")                                                                 \
  X(WP_WARPS, "warps")                                                                           \
  X(WP_WARP_INSTRUCTIONS, "warp_instructions")                                                   \
  X(WP_DIVERGENT_INSTRUCTIONS, "warp_divergent_instructions")                                    \
  X(WP_WARP_ACTIVE_LANES, "warp_active_lanes")                                                   \
  X(WP_WARP_ACCESSES, "warp_accesses")                                                           \
  X(WP_WARP_SECTORS, "warp_sectors")                                                             \
  X(WP_WARP_WAITS, "warp_waits")                                                                 \
  X(WP_WARP_FETCHES, "warp_fetches")                                                             \
  X(WP_WARP_UB_ACCESSES, "warp_ub_accesses")                                                     \
  X(WP_WARP_BANK_CONFLICTS, "warp_bank_conflicts")                                               \
  X(WP_WARP_SPILLS, "warp_spills")                                                               \
  X(WP_SCALAR_INSTRUCTIONS, "scalar_instructions")

#define WP_COUNTER_CONSTANT(constant, name) constant,
typedef enum { WP_COUNTERS(WP_COUNTER_CONSTANT) WP_COUNTER_COUNT } wp_counter;
#undef WP_COUNTER_CONSTANT

extern const char *const wp_counter_names[WP_COUNTER_COUNT];

typedef struct {
  int64_t of[WP_COUNTER_COUNT];
} wp_counters;

// Saturates, since a profile can describe more work than any run could do.
void wp_counters_add(wp_counters *sum, const wp_counters *part, int64_t times);

// Multiplies by numerator / denominator, rounding to the nearest.
void wp_counters_scale(wp_counters *counters, int64_t numerator, int64_t denominator);
