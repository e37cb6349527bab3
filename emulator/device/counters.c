#include "emulator/device/counters.h"

#include "emulator/base/numbers.h"

const char *const wp_counter_names[WP_COUNTER_COUNT] = {
    [WP_STEPS] = "steps",
    [WP_GM_READ_BYTES] = "gm_read_bytes",
    [WP_GM_WRITE_BYTES] = "gm_write_bytes",
    [WP_L2_READ_BYTES] = "l2_read_bytes",
    [WP_L2_WRITE_BYTES] = "l2_write_bytes",
    [WP_DMA_LOADS] = "dma_loads",
    [WP_DMA_LOAD_ROWS] = "dma_load_rows",
    [WP_DMA_STORES] = "dma_stores",
    [WP_DMA_STORE_ROWS] = "dma_store_rows",
    [WP_VECTOR_FUNCTIONS] = "vector_functions",
    [WP_VECTOR_LOADS] = "vector_loads",
    [WP_VECTOR_STORES] = "vector_stores",
    [WP_VECTOR_GATHERS] = "vector_gathers",
    [WP_VECTOR_ARITHMETIC] = "vector_arithmetic",
    [WP_VECTOR_CASTS] = "vector_casts",
    [WP_VECTOR_DIVIDES] = "vector_divides",
    [WP_INTEGER_DIVIDES] = "vector_integer_divides",
    [WP_CHAINED_DIVIDES] = "vector_chained_divides",
    [WP_DIVIDE_WAITS] = "vector_divide_waits",
    [WP_VECTOR_REDUCTIONS] = "vector_reductions",
    [WP_VECTOR_TRANSPOSES] = "vector_transposes",
    [WP_VECTOR_ACTIVE_LANES] = "vector_active_lanes",
    [WP_VECTOR_LANES] = "vector_lanes",
    [WP_GATHER_CONFLICTS] = "gather_bank_conflicts",
    [WP_UB_VECTOR_INSTRUCTIONS] = "ub_vector_instructions",
    [WP_UB_VECTOR_REPEATS] = "ub_vector_repeats",
    [WP_UB_REDUCTION_REPEATS] = "ub_reduction_repeats",
    [WP_UB_TRANSPOSE_REPEATS] = "ub_transpose_repeats",
    [WP_UB_VECTOR_CONFLICTS] = "ub_vector_bank_conflicts",
    [WP_SIMT_CALLS] = "simt_calls",
    [WP_WARPS] = "warps",
    [WP_WARP_INSTRUCTIONS] = "warp_instructions",
    [WP_DIVERGENT_INSTRUCTIONS] = "warp_divergent_instructions",
    [WP_WARP_ACTIVE_LANES] = "warp_active_lanes",
    [WP_WARP_ACCESSES] = "warp_accesses",
    [WP_WARP_SECTORS] = "warp_sectors",
    [WP_WARP_WAITS] = "warp_waits",
    [WP_WARP_FETCHES] = "warp_fetches",
    [WP_WARP_UB_ACCESSES] = "warp_ub_accesses",
    [WP_WARP_BANK_CONFLICTS] = "warp_bank_conflicts",
    [WP_WARP_SPILLS] = "warp_spills",
    [WP_SCALAR_INSTRUCTIONS] = "scalar_instructions",
};

void wp_counters_add(wp_counters *sum, const wp_counters *part, int64_t times) {
  for (int i = 0; i < WP_COUNTER_COUNT; i++)
    sum->of[i] = wp_add_sat(sum->of[i], wp_mul_sat(part->of[i], times));
}

void wp_counters_scale(wp_counters *counters, int64_t numerator, int64_t denominator) {
  for (int i = 0; i < WP_COUNTER_COUNT; i++) {
    __int128 scaled = ((__int128)counters->of[i] * numerator + denominator / 2) / denominator;
    counters->of[i] = scaled > INT64_MAX ? INT64_MAX : (int64_t)scaled;
  }
}
