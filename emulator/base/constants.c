#include "emulator/base/job.h"
#include "emulator/base/numbers.h"

#define CONSTANT(constant, name, help) \
  [constant] = {name, WP_KEY_REAL, offsetof(wp_job, constants.of[constant]), help}

static const wp_job_key keys[WP_CONSTANT_COUNT + 1] = {
    CONSTANT(WP_MHZ, "mhz", "the cores' clock"),
    CONSTANT(WP_LAUNCH_US, "launch_us", "to launch a vector or a SIMT kernel"),
    CONSTANT(WP_LAUNCH_BLOCK_US, "launch_block_us", "and for each of its blocks"),
    CONSTANT(WP_MIXED_LAUNCH_US, "mixed_launch_us", "to launch a vector kernel that calls a SIMT function"),
    CONSTANT(WP_MIXED_BLOCK_US, "mixed_block_us", "and for each of its blocks"),
    CONSTANT(WP_BARRIER_US, "barrier_us", "for a barrier across the cores"),
    CONSTANT(WP_HBM_BYTES_PER_US, "hbm_bytes_per_us", "read from HBM, by all cores"),
    CONSTANT(WP_WRITE_BACK_BYTES_PER_US, "write_back_bytes_per_us", "written back from L2 to HBM"),
    CONSTANT(WP_L2_BYTES_PER_US, "l2_bytes_per_us", "moved to or from L2, by all cores"),
    CONSTANT(WP_L2_BYTES, "l2_bytes", "L2's size"),
    CONSTANT(WP_STEP_CYCLES, "step_cycles", "of scalar work for a tile, a piece or a round"),
    CONSTANT(WP_DMA_ISSUE_CYCLES, "dma_issue_cycles", "for a DMA instruction"),
    CONSTANT(WP_DMA_ROW_CYCLES, "dma_row_cycles", "for a DMA row"),
    CONSTANT(WP_DMA_BYTES_PER_CYCLE, "dma_bytes_per_cycle", "through a core's port to L2"),
    CONSTANT(WP_DMA_LATENCY, "dma_latency", "cycles until a transfer is complete"),
    CONSTANT(WP_FUNCTION_CYCLES, "function_cycles", "to call a vector function, and fill and drain its pipe"),
    CONSTANT(WP_DUAL_ISSUE_CYCLES, "dual_issue_cycles", "for a vector load, cast, or arithmetic instruction"),
    CONSTANT(WP_STORE_CYCLES, "store_cycles", "for a vector store"),
    CONSTANT(WP_GATHER_CYCLES, "gather_cycles", "for which a gather without conflicts holds its unit"),
    CONSTANT(WP_CONFLICT_CYCLES, "conflict_cycles", "for each of a gather's conflicts"),
    CONSTANT(WP_GATHER_OVERLAP_CYCLES, "gather_overlap_cycles",
             "of a gather's, in which other instructions issue"),
    CONSTANT(WP_DIVIDE_CYCLES, "divide_cycles", "for a floating-point divide"),
    CONSTANT(WP_INTEGER_DIVIDE_CYCLES, "integer_divide_cycles",
             "for an integer divide, which is a software sequence"),
    CONSTANT(WP_DIVIDE_CHAIN_CYCLES, "divide_chain_cycles",
             "more, where one follows straight on from another"),
    CONSTANT(WP_DIVIDE_WAIT_CYCLES, "divide_wait_cycles",
             "more, where nothing can overlap an integer divide"),
    CONSTANT(WP_TRANSPOSE_CYCLES, "transpose_cycles", "to transpose a register"),
    CONSTANT(WP_REDUCTION_CYCLES, "reduction_cycles", "for a reduction across lanes"),
    CONSTANT(WP_WARP_SCHEDULERS, "warp_schedulers", "warp instructions that a core issues in a cycle"),
    CONSTANT(WP_WARP_INSTRUCTION_LATENCY, "warp_instruction_latency",
             "cycles between a warp's dependent instructions"),
    CONSTANT(WP_HIT_LATENCY, "hit_latency", "cycles that a warp waits for loads from its data cache"),
    CONSTANT(WP_L2_LATENCY, "l2_latency", "the same from L2"),
    CONSTANT(WP_FETCH_LATENCY, "fetch_latency", "the same from HBM"),
    CONSTANT(WP_SECTOR_LATENCY, "sector_latency", "more, for each sector that the warp fetches"),
    CONSTANT(WP_SECTOR_CYCLES, "sector_cycles", "of the data cache or UB, for each sector or pass"),
    CONSTANT(WP_SECTOR_READ_CYCLES, "sector_read_cycles",
             "of a core's port, for each sector that warps fetch"),
    CONSTANT(WP_SECTOR_WRITE_CYCLES, "sector_write_cycles",
             "the same for each that they write, even in part"),
    CONSTANT(WP_SIMT_CALL_CYCLES, "simt_call_cycles", "to start and end the threads of a SIMT call"),
    [WP_CONSTANT_COUNT] = {"ranges", WP_KEY_RANGES, offsetof(wp_job, constants.ranges),
                           "[low, high] for each constant that is still uncertain"},
};

const wp_names wp_constant_keys = {keys, sizeof keys[0], WP_CONSTANT_COUNT};
const wp_names wp_constants_map_keys = {keys, sizeof keys[0], WP_COUNT(keys)};
