#include "tests/bench/microkernels.h"

#include "emulator/device/dma.h"
#include "emulator/device/monitor.h"

// The kernels' parameters. One is planned and profiled at a time.
static wp_launch_kind empty_kind;
static read_job reading;
static thread_job threading;

static void prepare_empty(const wp_plan *plan, wp_program *program) {
  (void)plan;
  program->launch_kind = empty_kind;
}

void plan_empty_kernel(custom_plan *custom, int64_t blocks, wp_launch_kind kind) {
  static const wp_kernel kernel = {.prepare = prepare_empty};
  empty_kind = kind;
  custom_plan_init(custom, &kernel, blocks, (int64_t[WP_MAX_INPUTS]){0}, 0);
}

static void prepare_read(const wp_plan *plan, wp_program *program) {
  (void)plan;
  wp_program_allocate(program, "tile", reading.tile_rows * reading.tile_row_bytes);
  program->axis_count = 3;
  program->axes[0] = (wp_item_axis){reading.passes};
  program->axes[1] = (wp_item_axis){reading.rows / reading.tile_rows};
  program->axes[2] = (wp_item_axis){wp_ceil_div(reading.row_bytes, reading.tile_row_bytes), .tail = 1};
  program->items = program->axes[0].extent * program->axes[1].extent * program->axes[2].extent;
  program->item_name = "tile";
  program->overlap = WP_ALL_AT_ONCE;
}

static int64_t read_tile(wp_core *core, const wp_program *program, const wp_step *at) {
  int64_t column = at->item % program->axes[2].extent * reading.tile_row_bytes;
  int64_t row = at->item / program->axes[2].extent % program->axes[1].extent * reading.tile_rows;
  wp_dma dma = wp_dma_row(WP_INPUT, row * reading.row_bytes + column, program->buffers[0],
                          wp_min(reading.tile_row_bytes, reading.row_bytes - column));
  dma.loops[0] = (wp_dma_loop){reading.tile_rows, reading.row_bytes, reading.tile_row_bytes};
  wp_dma_load(core, &dma);
  return 1;
}

void plan_read_kernel(custom_plan *custom, int64_t blocks, read_job job) {
  static const wp_kernel kernel = {.prepare = prepare_read, .share = share_evenly, .step = read_tile};
  reading = job;
  custom_plan_init(custom, &kernel, blocks, (int64_t[WP_MAX_INPUTS]){job.rows * job.row_bytes}, 0);
}

static void prepare_threads(const wp_plan *plan, wp_program *program) {
  (void)plan;
  program->items = threading.bytes / threading.width / threading.threads;
  program->item_name = "round";
  program->overlap = WP_ALL_AT_ONCE;
}

// Independent loads are in flight together, so a warp waits for only one of them.
static int64_t run_round(wp_core *core, const wp_program *program, const wp_step *at) {
  (void)program, (void)at;
  wp_monitor *monitor = core->monitor;
  const int64_t warps = threading.threads / WP_WARP_LANES;
  const int64_t sectors = warps * wp_ceil_div(WP_WARP_LANES * threading.width, WP_SECTOR_BYTES);
  wp_count(monitor, WP_WARPS, warps);
  wp_count(monitor, WP_WARP_FETCHES, warps);
  wp_count(monitor, WP_WARP_INSTRUCTIONS, warps * (3 + 2 * threading.inputs));
  wp_count(monitor, WP_WARP_SECTORS, sectors * (threading.inputs + 1));
  wp_count(monitor, WP_L2_READ_BYTES, sectors * threading.inputs * WP_SECTOR_BYTES);
  wp_count(monitor, WP_L2_WRITE_BYTES, sectors * WP_SECTOR_BYTES);
  wp_count(monitor, WP_GM_WRITE_BYTES, threading.threads * threading.width);
  return 1;
}

void plan_thread_kernel(custom_plan *custom, int64_t blocks, thread_job job) {
  static const wp_kernel kernel = {.prepare = prepare_threads, .step = run_round};
  threading = job;
  custom_plan_init(custom, &kernel, blocks,
                   (int64_t[WP_MAX_INPUTS]){job.bytes, job.inputs > 1 ? job.bytes : 0}, job.bytes);
}
