#include "emulator/chips/chip.h"

// Each constant is published by the vendor, fitted to published times, or assumed.
static const wp_chip chips[] = {{
    .name = "ascend950",
    .architecture = "3510",
    .units = WP_UNIT_VECTOR_REGISTERS | WP_UNIT_SIMT,
    .banks = {.gather_words = 16, .words = 32},  // fitted to the vendor's simulator; published
    .cores = 64,                                 // published, for the 958x
    .ub_bytes = 253952,                          // published
    .simt_registers = 32768,                     // published
    .mhz = 1650,                                 // published
    .launch[WP_LAUNCH_PLAIN] = {1.17, 0.0149},   // fitted: empty kernels
    .launch[WP_LAUNCH_MIXED] = {4.02, 0.0095},   // fitted: empty kernels
    .hbm_bytes_per_us = 1.6e6,                   // published
    .write_back_bytes_per_us = 1.15e6,           // fitted: element-wise jobs larger than L2
    .l2_bytes_per_us = 5.2e6,                    // published
    .l2_bytes = 128 << 20,                       // published
    .barrier_us = 0.5,                           // assumed: as long as a launch takes to complete
    .step_cycles = 30,                           // assumed
    .dma_issue_cycles = 39,                      // fitted: loads of one short row
    .dma_row_cycles = 8.8,                       // fitted: loads of many short rows
    .dma_bytes_per_cycle = 64,                   // fitted: one core's serial copies
    .dma_latency = 160,                          // published
    .function_cycles = 20,                       // published
    .dual_issue_cycles = 0.5,                    // published
    .store_cycles = 1,                           // published
    .gather_cycles = 2,                          // published
    .conflict_cycles = 1,                        // assumed
    .divide_cycles = 4,                          // published for floats, assumed for integers
    .reduction_cycles = 8,                       // assumed
    .warp_schedulers = 4,                        // published
    .warp_instruction_latency = 4,               // assumed
    .fetch_latency = 600,                        // fitted: SIMT copies
    .sector_cycles = 1,                          // assumed
}};

const wp_names wp_chips = {chips, sizeof chips[0], WP_COUNT(chips)};

const wp_unit_info wp_units[WP_UNIT_COUNT] = {{"vector_registers", "vector registers"},
                                              {"simt", "SIMT unit"}};

const char *wp_chip_lacks(const wp_chip *chip, unsigned units) {
  for (int unit = 0; unit < WP_UNIT_COUNT; unit++) {
    if ((units & ~chip->units) >> unit & 1) return wp_units[unit].title;
  }
  return NULL;
}

const wp_chip *wp_chip_for(const wp_job *job, wp_error *error) {
  int row = wp_word_choose(wp_chips, "chip", job->chip, error);
  return row < 0 ? NULL : &chips[row];
}

bool wp_device_on(const wp_chip *chip, const wp_job *job, wp_device *device, wp_error *error) {
  *device =
      (wp_device){chip, wp_number_or(job->cores, chip->cores), wp_number_or(job->ub_bytes, chip->ub_bytes)};
  return wp_check_range("cores", device->cores, 1, WP_MAX_CORES, WP_INVALID_ARGUMENT, error) &&
         wp_check_range("ub_bytes", device->ub_bytes, WP_MIN_UB_BYTES, WP_MAX_UB_BYTES, WP_INVALID_ARGUMENT,
                        error);
}

bool wp_device_for(const wp_job *job, wp_device *device, wp_error *error) {
  const wp_chip *chip = wp_chip_for(job, error);
  return chip && wp_device_on(chip, job, device, error);
}

const char *wp_device_name(const wp_device *device) { return device->chip->name; }
