#include "emulator/model/pipes.h"

#include <math.h>

const struct wp_pipe_names wp_pipes[WP_PIPE_COUNT] = {
    [WP_PIPE_SCALAR] = {"scalar", "scalar_us"}, [WP_PIPE_LOAD] = {"load", "load_us"},
    [WP_PIPE_VECTOR] = {"vector", "vector_us"}, [WP_PIPE_SIMT] = {"simt", "simt_us"},
    [WP_PIPE_STORE] = {"store", "store_us"},
};

// Below, `count` holds the counters and `chip` the timing constants.

static double dma_cycles(const double *chip, double instructions, double rows, double bytes) {
  if (instructions == 0) return 0;
  return fmax(fmax(instructions * chip[WP_DMA_ISSUE_CYCLES], rows * chip[WP_DMA_ROW_CYCLES]),
              bytes / chip[WP_DMA_BYTES_PER_CYCLE]);
}

// Other instructions issue while a gather holds its unit, so only the rest of that time shows.
static double gather_stalls(const double *chip, const double *count) {
  const double held = count[WP_VECTOR_GATHERS] * chip[WP_GATHER_CYCLES] +
                      count[WP_GATHER_CONFLICTS] * chip[WP_CONFLICT_CYCLES];
  return fmax(held - count[WP_VECTOR_GATHERS] * chip[WP_GATHER_OVERLAP_CYCLES], 0);
}

static double vector_cycles(const double *chip, const double *count) {
  const double paired = count[WP_VECTOR_LOADS] + count[WP_VECTOR_GATHERS] + count[WP_VECTOR_ARITHMETIC] +
                        count[WP_VECTOR_CASTS];
  const double divides = (count[WP_VECTOR_DIVIDES] - count[WP_INTEGER_DIVIDES]) * chip[WP_DIVIDE_CYCLES] +
                         count[WP_INTEGER_DIVIDES] * chip[WP_INTEGER_DIVIDE_CYCLES] +
                         count[WP_CHAINED_DIVIDES] * chip[WP_DIVIDE_CHAIN_CYCLES] +
                         count[WP_DIVIDE_WAITS] * chip[WP_DIVIDE_WAIT_CYCLES];
  return count[WP_VECTOR_FUNCTIONS] * chip[WP_FUNCTION_CYCLES] + paired * chip[WP_DUAL_ISSUE_CYCLES] +
         count[WP_VECTOR_STORES] * chip[WP_STORE_CYCLES] + gather_stalls(chip, count) + divides +
         count[WP_VECTOR_TRANSPOSES] * chip[WP_TRANSPOSE_CYCLES] +
         count[WP_VECTOR_REDUCTIONS] * chip[WP_REDUCTION_CYCLES];
}

// A transposition's repeat moves twice 256 bytes.
static double ub_vector_cycles(const double *chip, const double *count) {
  return count[WP_UB_VECTOR_INSTRUCTIONS] * chip[WP_UB_INSTRUCTION_CYCLES] +
         count[WP_UB_VECTOR_REPEATS] * chip[WP_UB_REPEAT_CYCLES] +
         count[WP_UB_REDUCTION_REPEATS] * chip[WP_REDUCTION_CYCLES] +
         2 * count[WP_UB_TRANSPOSE_REPEATS] * chip[WP_TRANSPOSE_CYCLES] +
         count[WP_UB_VECTOR_CONFLICTS] * chip[WP_CONFLICT_CYCLES];
}

// Of the busiest unit that a core's warps share: the schedulers, the data cache and UB, or the port to L2.
static double shared_unit_cycles(const double *chip, const double *count) {
  const double issue = (count[WP_WARP_INSTRUCTIONS] + count[WP_WARP_SPILLS]) / chip[WP_WARP_SCHEDULERS];
  const double passes = count[WP_WARP_SECTORS] + count[WP_WARP_UB_ACCESSES] + count[WP_WARP_BANK_CONFLICTS];
  const double port = (count[WP_L2_READ_BYTES] * chip[WP_SECTOR_READ_CYCLES] +
                       count[WP_L2_WRITE_BYTES] * chip[WP_SECTOR_WRITE_CYCLES]) /
                      WP_SECTOR_BYTES;
  return fmax(fmax(issue, passes * chip[WP_SECTOR_CYCLES]), port);
}

// Each warp is one chain of instructions and waits, and the resident warps wait side by side, but queue for
// what they share. The root of the squares is the longer of the two times where they differ much, and adds
// the queueing where they are close. Nothing overlaps the first fetch of a block or call.
static double simt_cycles(const double *chip, const double *count, double cold_share) {
  if (count[WP_WARPS] == 0) return 0;
  const double resident = fmax(count[WP_WARPS] / count[WP_STEPS], 1);
  const double fetch = cold_share * chip[WP_FETCH_LATENCY] + (1 - cold_share) * chip[WP_L2_LATENCY];
  const double first_fetches = fmin(count[WP_WARP_FETCHES], count[WP_WARPS]);
  // A conflict issues its instruction again.
  const double instructions =
      count[WP_WARP_INSTRUCTIONS] + count[WP_WARP_BANK_CONFLICTS] + count[WP_WARP_SPILLS];
  const double chains = instructions * chip[WP_WARP_INSTRUCTION_LATENCY] +
                        (count[WP_WARP_WAITS] - count[WP_WARP_FETCHES]) * chip[WP_HIT_LATENCY] +
                        (count[WP_WARP_FETCHES] - first_fetches) * fetch +
                        count[WP_L2_READ_BYTES] / WP_SECTOR_BYTES * chip[WP_SECTOR_LATENCY];
  return count[WP_SIMT_CALLS] * chip[WP_SIMT_CALL_CYCLES] + first_fetches * fetch / resident +
         hypot(chains / resident, shared_unit_cycles(chip, count));
}

void wp_time_pipes(const wp_core_demand *core, const wp_timing *timing, double cold_share,
                   double pipe_us[WP_PIPE_COUNT]) {
  const double *count = core->of;
  const double *chip = timing->of;
  const double cycles[WP_PIPE_COUNT] = {
      [WP_PIPE_SCALAR] = count[WP_STEPS] * chip[WP_STEP_CYCLES] + count[WP_SCALAR_INSTRUCTIONS],
      [WP_PIPE_LOAD] =
          dma_cycles(chip, count[WP_DMA_LOADS], count[WP_DMA_LOAD_ROWS], count[WP_GM_READ_BYTES]),
      [WP_PIPE_VECTOR] = vector_cycles(chip, count) + ub_vector_cycles(chip, count),
      [WP_PIPE_SIMT] = simt_cycles(chip, count, cold_share),
      [WP_PIPE_STORE] =
          dma_cycles(chip, count[WP_DMA_STORES], count[WP_DMA_STORE_ROWS], count[WP_GM_WRITE_BYTES]),
  };
  for (int pipe = 0; pipe < WP_PIPE_COUNT; pipe++) pipe_us[pipe] = cycles[pipe] / chip[WP_MHZ];
}
