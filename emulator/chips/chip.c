#include "emulator/chips/chip.h"

// A timing constant is published by the vendor, fitted to published times, or assumed. Its range spans the
// evidence.
// clang-format off
static const wp_constant_range ascend950_timing[WP_CONSTANT_COUNT] = {
    [WP_LAUNCH_US] = {WP_FITTED, 1.17, 1, 1.4},                        // empty kernels
    [WP_LAUNCH_BLOCK_US] = {WP_FITTED, 0.0149, 0.013, 0.017},          // empty kernels
    [WP_MIXED_LAUNCH_US] = {WP_FITTED, 3.94, 3, 4.3},                  // empty kernels of 2048 threads
    [WP_MIXED_BLOCK_US] = {WP_FITTED, 0.0082, 0.007, 0.011},           // the same
    [WP_BARRIER_US] = {WP_ASSUMED, 0.5, 0.25, 2},                      // as long as a launch takes to complete
    [WP_HBM_BYTES_PER_US] = {WP_PUBLISHED, 1.6e6, 1.45e6, 1.6e6},      // short rows reach the lower figure
    [WP_WRITE_BACK_BYTES_PER_US] = {WP_FITTED, 1.15e6, 0.9e6, 1.6e6},  // element-wise jobs larger than L2
    [WP_L2_BYTES_PER_US] = {WP_PUBLISHED, 5.2e6, 5.2e6, 5.2e6},
    [WP_STEP_CYCLES] = {WP_ASSUMED, 30, 10, 200},
    [WP_DMA_ISSUE_CYCLES] = {WP_FITTED, 39, 35, 45},                   // loads of one short row
    [WP_DMA_ROW_CYCLES] = {WP_FITTED, 8.8, 1.5, 18},                   // rows of 128 bytes; of shorter ones, reports differ
    [WP_DMA_BYTES_PER_CYCLE] = {WP_FITTED, 64, 48, 128},               // one core's serial copies
    [WP_DMA_LATENCY] = {WP_PUBLISHED, 160, 100, 420},                  // NDDMA's is 419
    [WP_FUNCTION_CYCLES] = {WP_FITTED, 46, 20, 52},                    // functions of one register; 20 is published
    [WP_DUAL_ISSUE_CYCLES] = {WP_PUBLISHED, 0.5, 0.5, 1},              // integer additions go at half that rate
    [WP_STORE_CYCLES] = {WP_PUBLISHED, 1, 1, 2},                       // for aligned ones
    [WP_GATHER_CYCLES] = {WP_PUBLISHED, 2, 2, 10},                     // one simulation has 10 at 32 bits
    [WP_CONFLICT_CYCLES] = {WP_FITTED, 1, 0.5, 1.5},                   // simulated 16-bit gathers
    [WP_GATHER_OVERLAP_CYCLES] = {WP_ASSUMED, 3.5, 0, 4},              // a tap's seven instructions
    [WP_DIVIDE_CYCLES] = {WP_PUBLISHED, 4, 4, 4},
    [WP_INTEGER_DIVIDE_CYCLES] = {WP_FITTED, 44, 20, 70},              // one loop; a compiler may hoist half
    [WP_DIVIDE_CHAIN_CYCLES] = {WP_ASSUMED, 16, 0, 40},                // so that gather's register takes 120
    [WP_DIVIDE_WAIT_CYCLES] = {WP_ASSUMED, 66, 30, 110},               // a chain of about 110
    [WP_TRANSPOSE_CYCLES] = {WP_PUBLISHED, 1, 1, 4},                   // without conflicts
    [WP_REDUCTION_CYCLES] = {WP_ASSUMED, 8, 4, 32},
    [WP_WARP_SCHEDULERS] = {WP_PUBLISHED, 4, 2.6, 4},                  // 2.6 is measured
    [WP_WARP_INSTRUCTION_LATENCY] = {WP_ASSUMED, 4, 2, 8},
    [WP_HIT_LATENCY] = {WP_ASSUMED, 53, 20, 120},                      // a simulated miss, less its fill
    [WP_L2_LATENCY] = {WP_ASSUMED, 240, 200, 440},                     // inferred from one loop
    [WP_FETCH_LATENCY] = {WP_FITTED, 440, 240, 760},                   // 240 if L2 is warm
    [WP_SECTOR_LATENCY] = {WP_FITTED, 8.2, 3, 13},                     // one warp's loads
    [WP_SECTOR_CYCLES] = {WP_ASSUMED, 1, 0.5, 2.8},                    // no dearer than from L2
    [WP_SECTOR_READ_CYCLES] = {WP_FITTED, 2.9, 2.4, 9.5},              // one stream took 9.5
    [WP_SECTOR_WRITE_CYCLES] = {WP_FITTED, 3.5, 2.8, 8},               // 8 for single bytes
    [WP_SIMT_CALL_CYCLES] = {WP_FITTED, 135, 130, 440},                // a second empty call
};

static const wp_constant_range ascend910b_timing[WP_CONSTANT_COUNT] = {
    [WP_LAUNCH_US] = {WP_FITTED, 1.3, 1, 3},                           // small element-wise jobs
    [WP_LAUNCH_BLOCK_US] = {WP_ASSUMED, 0.0149, 0.01, 0.03},           // the 950's
    [WP_BARRIER_US] = {WP_ASSUMED, 0.5, 0.25, 2},                      // the 950's
    [WP_HBM_BYTES_PER_US] = {WP_FITTED, 1.4e6, 1.1e6, 1.8e6},          // misaligned rows; the rated figure
    [WP_WRITE_BACK_BYTES_PER_US] = {WP_FITTED, 1.15e6, 0.8e6, 1.8e6},  // additions larger than L2
    [WP_L2_BYTES_PER_US] = {WP_PUBLISHED, 5.2e6, 5.2e6, 5.2e6},
    [WP_STEP_CYCLES] = {WP_ASSUMED, 20, 10, 200},                      // a loop of one load takes 21
    [WP_DMA_ISSUE_CYCLES] = {WP_FITTED, 21, 18, 30},                   // loads of one short row
    [WP_DMA_ROW_CYCLES] = {WP_FITTED, 8.6, 1.5, 18},                   // rows of 128 bytes
    [WP_DMA_BYTES_PER_CYCLE] = {WP_PUBLISHED, 86, 32, 110},            // written to L2; from HBM; read from L2
    [WP_DMA_LATENCY] = {WP_FITTED, 130, 100, 420},                     // one core's serial copies
    [WP_UB_INSTRUCTION_CYCLES] = {WP_FITTED, 22, 10, 30},              // additions; some may overlap
    [WP_UB_REPEAT_CYCLES] = {WP_PUBLISHED, 1, 1, 2},                   // 2 where two operands share banks
    [WP_CONFLICT_CYCLES] = {WP_FITTED, 1, 0.5, 1.5},                   // one copy with and without them
    [WP_TRANSPOSE_CYCLES] = {WP_PUBLISHED, 1, 1, 4},                   // without conflicts
    [WP_REDUCTION_CYCLES] = {WP_PUBLISHED, 7, 7, 14},
};
// clang-format on

// The figures are published, but for the gather's banks, which are fitted to the vendor's simulator.
#define ASCEND950                                                                                    \
  .architecture = "3510", .family = WP_FAMILY_950, .units = WP_UNIT_VECTOR_REGISTERS | WP_UNIT_SIMT, \
  .banks = {.gather_words = 16, .words = 32}, .ub_bytes = 253952, .simt_registers = 32768,           \
  .timing = ascend950_timing
#define ASCEND910B                                                                                  \
  .architecture = "2201", .family = WP_FAMILY_910B, .units = WP_UNIT_UB_VECTOR, .ub_bytes = 196608, \
  .timing = ascend910b_timing
#define PART(core_count, clock_mhz, l2_mib) \
  .cores = (core_count), .mhz = (clock_mhz), .l2_bytes = (l2_mib) << 20

// A family's own name stands for one of its parts. The first row is the default.
static const wp_chip chips[] = {
    {"ascend950", ASCEND950, PART(64, 1650, 128)},
    {"ascend910b", ASCEND910B, PART(48, 1800, 192)},
    {"Ascend950PR_9579", ASCEND950, PART(56, 1650, 128)},
    {"Ascend950PR_9589", ASCEND950, PART(64, 1650, 128)},
    {"Ascend950PR_9599", ASCEND950, PART(72, 1800, 128)},
    {"Ascend910B1", ASCEND910B, PART(48, 1850, 192)},
    {"Ascend910B2", ASCEND910B, PART(48, 1800, 192)},
    {"Ascend910B3", ASCEND910B, PART(40, 1800, 192)},
    {"Ascend910B4", ASCEND910B, PART(40, 1500, 96)},
    {"Ascend910_9392", ASCEND910B, PART(48, 1850, 192)},
    {"Ascend910_9382", ASCEND910B, PART(48, 1800, 192)},
    {"Ascend910_9372", ASCEND910B, PART(40, 1800, 192)},
    {"Ascend910_9362", ASCEND910B, PART(40, 1500, 168)},
};

const wp_names wp_chips = {chips, sizeof chips[0], WP_COUNT(chips)};

const wp_unit_info wp_units[WP_UNIT_COUNT] = {{"vector_registers", "vector registers"},
                                              {"simt", "SIMT unit"},
                                              {"ub_vector", "vector unit that works on the UB"}};

const char *wp_chip_lacks(const wp_chip *chip, unsigned units) {
  for (int unit = 0; unit < WP_UNIT_COUNT; unit++) {
    if (units & ~chip->units & (1U << unit)) return wp_units[unit].title;
  }
  return NULL;
}

const wp_chip *wp_chip_for(const wp_job *job, wp_error *error) {
  int row = wp_word_choose(wp_chips, "chip", job->chip, error);
  return row < 0 ? NULL : &chips[row];
}

bool wp_device_on(const wp_chip *chip, const wp_job *job, wp_device *device, wp_error *error) {
  *device = (wp_device){chip, wp_number_or(job->cores, chip->cores),
                        wp_number_or(job->ub_bytes, chip->ub_bytes), job->constants};
  return wp_constants_check(&job->constants, error) &&
         wp_check_range("cores", device->cores, 1, WP_MAX_CORES, WP_INVALID_ARGUMENT, error) &&
         wp_check_range("ub_bytes", device->ub_bytes, WP_MIN_UB_BYTES, WP_MAX_UB_BYTES, WP_INVALID_ARGUMENT,
                        error);
}

bool wp_device_for(const wp_job *job, wp_device *device, wp_error *error) {
  const wp_chip *chip = wp_chip_for(job, error);
  return chip && wp_device_on(chip, job, device, error);
}

const char *wp_device_name(const wp_device *device) { return device->chip->name; }
