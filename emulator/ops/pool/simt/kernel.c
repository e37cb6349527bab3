// An item is one round of a block's grid-stride loop: each of its threads takes one output.
#include <string.h>

#include "emulator/ops/pool/simt/simt.h"

enum { THREAD_OVERHEAD_TAPS = 4 };

_Static_assert(sizeof(wp_thread_setup) <= WP_CONSTANT_BYTES, "the constants must fit in a program");

static const wp_thread_setup *setup_of(const wp_program *program) {
  return (const wp_thread_setup *)program->constants;
}

static void prepare_axes(wp_thread_setup *setup) {
  const wp_window_geometry *geometry = &setup->geometry;
  // A vector's lanes can lie in as many planes as it has lanes.
  int64_t reach = wp_mul_sat(setup->plane, (int64_t)setup->by_channels.divisor);
  if (wp_volume(geometry->output) < WP_WARP_LANES) reach = wp_mul_sat(reach, WP_WARP_LANES);
  setup->small_offsets = setup->index_bits == 32 && reach < INT32_MAX / 4;
  int64_t pitch = 1;
  for (int axis = WP_W; axis >= WP_D; pitch *= geometry->input[axis--]) {
    int64_t dilation = geometry->dilation[axis];
    setup->most_taps[axis] = wp_most_taps(geometry->input[axis], geometry->kernel[axis], dilation);
    // With one tap the step is never taken, and could overflow.
    setup->tap_step[axis] = setup->most_taps[axis] > 1 ? pitch * dilation : 0;
    setup->by_output[axis] = wp_divider_for((uint64_t)geometry->output[axis], (int)setup->index_bits);
    setup->by_dilation[axis] = wp_divider_for((uint64_t)dilation, (int)setup->index_bits);
    // A dilation beyond the input can leave a window empty, with its start anywhere.
    if (geometry->kernel[axis] * dilation > INT32_MAX / 4 ||
        (dilation > geometry->input[axis] && geometry->padding[axis])) {
      setup->small_offsets = false;
    }
  }
}

static void prepare(const wp_plan *plan, wp_program *program) {
  const wp_pool *pool = wp_pool_of(plan);
  const wp_simt_tiling *tiling = (const wp_simt_tiling *)plan->tiling;
  wp_thread_setup *setup = (wp_thread_setup *)program->constants;
  *setup = (wp_thread_setup){
      .dtype = pool->dtype,
      .index_bytes = pool->index_bytes,
      .index_bits = plan->index_bits,
      .threads = plan->threads,
      .outputs = tiling->batch * tiling->channels * wp_volume(tiling->geometry.output),
      .plane = wp_volume(tiling->geometry.input),
      .geometry = tiling->geometry,
      .by_channels =
          wp_divider_for(pool->channels_last ? (uint64_t)tiling->channels : 1, (int)plan->index_bits),
  };
  prepare_axes(setup);
  const wp_window_geometry *geometry = &setup->geometry;
  wp_item_axis row = wp_edge_items(geometry->output[WP_W], geometry->stride[WP_W],
                                   (geometry->kernel[WP_W] - 1) * geometry->dilation[WP_W] + 1,
                                   geometry->padding[WP_W], geometry->input[WP_W]);
  setup->whole_columns = (wp_range){row.head, wp_max(row.extent - row.head - row.tail, 0)};
  program->item_name = "round";
  program->launch_kind = WP_LAUNCH_MIXED;
  program->overlaps = true;
  program->takes_waves = true;
  program->items = wp_ceil_div(setup->outputs, setup->threads);
  program->item_work =
      wp_mul_sat(wp_min(setup->threads, setup->outputs), wp_volume(setup->most_taps) + THREAD_OVERHEAD_TAPS);
}

static int64_t item_of(const wp_program *program, int64_t element) {
  return element / setup_of(program)->threads;
}

static int64_t step(wp_core *core, const wp_program *program, const wp_step *at) {
  const wp_thread_setup *setup = setup_of(program);
  int64_t first = (at->ordinal * program->blocks + at->block) * setup->threads;
  wp_warp_run run = {setup, {first, wp_min(at->wave * setup->threads, setup->outputs - first)}};
  memcpy(run.taps, setup->most_taps, sizeof run.taps);
  int64_t lanes = wp_round_up(wp_min(setup->threads, setup->outputs), WP_WARP_LANES);
  int64_t parts = wp_cut_window(run.first_tap, run.taps, WP_STEP_TAPS / lanes, at->part);
  run.first = at->part == 0;
  run.last = at->part == parts - 1;
  wp_issue(core, &wp_run_warps_function, &run);
  return parts;
}

const wp_kernel wp_simt_kernel = {.prepare = prepare, .step = step, .item_of = item_of};
