// docs/estimate.md explains the model. Its constants are in the chip table.
#include "emulator/model/estimate.h"

#include <math.h>

const struct wp_pipe_names wp_pipes[WP_PIPE_COUNT] = {
    [WP_PIPE_SCALAR] = {"scalar", "scalar_us"}, [WP_PIPE_LOAD] = {"load", "load_us"},
    [WP_PIPE_VECTOR] = {"vector", "vector_us"}, [WP_PIPE_SIMT] = {"simt", "simt_us"},
    [WP_PIPE_STORE] = {"store", "store_us"},
};

typedef struct {
  double of[WP_COUNTER_COUNT];
} amounts;

static amounts amounts_of(const wp_counters *counters) {
  amounts real;
  for (int i = 0; i < WP_COUNTER_COUNT; i++) real.of[i] = (double)counters->of[i];
  return real;
}

static double dma_cycles(const wp_chip *chip, double instructions, double rows, double bytes) {
  return fmax(fmax(instructions * chip->dma_issue_cycles, rows * chip->dma_row_cycles),
              bytes / chip->dma_bytes_per_cycle);
}

static double vector_cycles(const wp_chip *chip, const double *of) {
  return of[WP_VECTOR_FUNCTIONS] * chip->function_cycles +
         (of[WP_VECTOR_LOADS] + of[WP_VECTOR_ARITHMETIC] + of[WP_VECTOR_CASTS]) * chip->dual_issue_cycles +
         of[WP_VECTOR_STORES] * chip->store_cycles + of[WP_VECTOR_GATHERS] * chip->gather_cycles +
         of[WP_GATHER_CONFLICTS] * chip->conflict_cycles + of[WP_VECTOR_DIVIDES] * chip->divide_cycles +
         of[WP_VECTOR_REDUCTIONS] * chip->reduction_cycles;
}

// Each warp is one chain of dependent instructions and loads, and the resident warps wait side by side.
static double simt_cycles(const wp_chip *chip, const double *of) {
  // A conflict issues its instruction again.
  double instructions = of[WP_WARP_INSTRUCTIONS] + of[WP_WARP_BANK_CONFLICTS] + of[WP_WARP_SPILLS];
  double resident = fmax(of[WP_WARPS] / of[WP_STEPS], 1);
  double chains = instructions * chip->warp_instruction_latency + of[WP_WARP_FETCHES] * chip->fetch_latency;
  double issue = instructions / chip->warp_schedulers;
  double sectors = fmax(of[WP_WARP_SECTORS] * chip->sector_cycles,
                        fmax(of[WP_L2_READ_BYTES], of[WP_L2_WRITE_BYTES]) / chip->dma_bytes_per_cycle);
  return fmax(chains / resident, fmax(issue, sectors));
}

// As if the core had the memory to itself.
static void time_pipes(const wp_chip *chip, const double *of, double pipe_us[WP_PIPE_COUNT]) {
  double loaded = of[WP_DMA_LOADS] > 0 ? of[WP_GM_READ_BYTES] : 0;
  double stored = of[WP_DMA_STORES] > 0 ? of[WP_GM_WRITE_BYTES] : 0;
  const double cycles[WP_PIPE_COUNT] = {
      [WP_PIPE_SCALAR] = of[WP_STEPS] * chip->step_cycles + of[WP_SCALAR_INSTRUCTIONS],
      [WP_PIPE_LOAD] = dma_cycles(chip, of[WP_DMA_LOADS], of[WP_DMA_LOAD_ROWS], loaded),
      [WP_PIPE_VECTOR] = vector_cycles(chip, of),
      [WP_PIPE_SIMT] = of[WP_WARPS] > 0 ? simt_cycles(chip, of) : 0,
      [WP_PIPE_STORE] = dma_cycles(chip, of[WP_DMA_STORES], of[WP_DMA_STORE_ROWS], stored),
  };
  for (int pipe = 0; pipe < WP_PIPE_COUNT; pipe++) pipe_us[pipe] = cycles[pipe] / chip->mhz;
}

static double sum_of(const double pipe_us[WP_PIPE_COUNT]) {
  double sum = 0;
  for (int pipe = 0; pipe < WP_PIPE_COUNT; pipe++) sum += pipe_us[pipe];
  return sum;
}

wp_core_time wp_estimate_core(const wp_profile *profile, const wp_estimate *estimate, int64_t core) {
  const wp_launch_facts *launch = &profile->launch;
  const wp_chip *chip = launch->device.chip;
  const amounts own = amounts_of(&profile->cores[core]);
  const double *of = own.of;
  wp_core_time time = {.bound = "launch"};
  if (of[WP_STEPS] == 0) return time;
  time_pipes(chip, of, time.pipe_us);
  int busiest = 0;
  for (int pipe = 1; pipe < WP_PIPE_COUNT; pipe++) {
    if (time.pipe_us[pipe] > time.pipe_us[busiest]) busiest = pipe;
  }
  time.bound = wp_pipes[busiest].name;
  double latency_us = chip->dma_latency / chip->mhz;
  double transfers = of[WP_DMA_LOADS] + of[WP_DMA_STORES];
  double steady = launch->overlaps ? time.pipe_us[busiest] : sum_of(time.pipe_us) + transfers * latency_us;

  // The core that moves the most waits for all of the chip's traffic, and the others in proportion.
  double read_us = estimate->read_us * of[WP_L2_READ_BYTES] / fmax(estimate->most_read_bytes, 1);
  double write_us = estimate->write_us * of[WP_L2_WRITE_BYTES] / fmax(estimate->most_write_bytes, 1);
  if (read_us + write_us > steady) time.bound = estimate->memory_bound;
  steady = fmax(steady, read_us + write_us);
  if (transfers > 0) {
    time.pipe_us[WP_PIPE_LOAD] = fmax(time.pipe_us[WP_PIPE_LOAD], read_us);
    time.pipe_us[WP_PIPE_STORE] = fmax(time.pipe_us[WP_PIPE_STORE], write_us);
  } else {
    time.pipe_us[WP_PIPE_SIMT] = fmax(time.pipe_us[WP_PIPE_SIMT], read_us + write_us);
  }

  // Each block fills and drains the pipes once: one of its steps overlaps with nothing.
  double blocks = fmin((double)wp_ceil_div(launch->blocks - core, launch->device.cores), of[WP_STEPS]);
  double serial = sum_of(time.pipe_us) + fmin(transfers, 2 * of[WP_STEPS]) * latency_us;
  time.time_us = steady + fmax(serial - steady, 0) * blocks / of[WP_STEPS];
  return time;
}

// Each input byte comes from HBM once and from L2 after that. Writes stay in L2 as far as it has room.
static void time_memory(const wp_profile *profile, wp_estimate *estimate) {
  const wp_chip *chip = profile->launch.device.chip;
  const wp_counters total = wp_profile_total(profile);
  double read = (double)total.of[WP_L2_READ_BYTES];
  double written = (double)total.of[WP_L2_WRITE_BYTES];
  double first_read = fmin(read, (double)profile->launch.input_bytes);
  double distinct = first_read + (double)total.of[WP_GM_WRITE_BYTES];
  double evicted = (double)total.of[WP_GM_WRITE_BYTES] * fmax(1 - chip->l2_bytes / fmax(distinct, 1), 0);
  estimate->read_us = first_read / chip->hbm_bytes_per_us + (read - first_read) / chip->l2_bytes_per_us;
  estimate->write_us = evicted / chip->write_back_bytes_per_us + (written - evicted) / chip->l2_bytes_per_us;
  double hbm_us = first_read / chip->hbm_bytes_per_us + evicted / chip->write_back_bytes_per_us;
  estimate->memory_bound = 2 * hbm_us >= estimate->read_us + estimate->write_us ? "hbm" : "l2";
  for (int64_t core = 0; core < profile->launch.device.cores; core++) {
    const int64_t *of = profile->cores[core].of;
    estimate->most_read_bytes = fmax(estimate->most_read_bytes, (double)of[WP_L2_READ_BYTES]);
    estimate->most_write_bytes = fmax(estimate->most_write_bytes, (double)of[WP_L2_WRITE_BYTES]);
  }
}

wp_estimate wp_estimate_of(const wp_profile *profile) {
  const wp_launch_facts *launch = &profile->launch;
  wp_estimate estimate = {.bound = "none"};
  if (launch->blocks == 0) return estimate;
  const wp_launch_cost *cost = &launch->device.chip->launch[launch->kind];
  estimate.launch_us = cost->fixed_us + cost->block_us * (double)launch->blocks;
  estimate.launch_us += (double)launch->barriers * launch->device.chip->barrier_us;
  time_memory(profile, &estimate);
  for (int64_t core = 0; core < launch->device.cores; core++) {
    wp_core_time time = wp_estimate_core(profile, &estimate, core);
    if (core > 0 && time.time_us <= estimate.slowest.time_us) continue;
    estimate.slowest = time;
    estimate.slowest_core = core;
  }
  estimate.time_us = estimate.launch_us + estimate.slowest.time_us;
  estimate.bound = estimate.launch_us > estimate.slowest.time_us ? "launch" : estimate.slowest.bound;
  return estimate;
}
