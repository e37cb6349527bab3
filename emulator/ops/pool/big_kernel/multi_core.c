// The 2-D operator's planner for a few big windows, each of which it cuts among several cores.
#include "emulator/ops/pool/big_kernel/big_kernel.h"
#include "emulator/ops/pool/stand_ins.h"

enum {
  KEY = 400001,
  KEY_64_BITS = 1,
  FEW_OUTPUTS = 16,
  LEAST_TAPS = 1024,
  LEAST_COLUMNS = 128,
  VALUE_CELL_BYTES = 256,
  INDEX_CELL_BYTES = 512,
  CELLS_BYTES = 3 * VALUE_CELL_BYTES + 2 * INDEX_CELL_BYTES,
  PIECE_UNIT = 64,
  SLOTS = 64,  // in the workspace, one for each core
  NAN_PASS_UNIT = 256,
};

static const wp_placed_field fields[] = {
    WP_WINDOWS_GEOMETRY_2D,
    WP_WINDOWS_FIELD("coreNums", shares.blocks),
    WP_WINDOWS_FIELD("multiCoreNum", shares.cores_per_window),
    WP_WINDOWS_FIELD("kernelBlockFactorH", parts.rows),
    WP_WINDOWS_FIELD("tailKernelBlockFactorH", parts.last_rows),
    WP_WINDOWS_FIELD("splitW", parts.by_columns),
    WP_WINDOWS_FIELD("wSplitSize", parts.columns.inner),
    WP_WINDOWS_FIELD("tailWSplitSize", parts.columns.tail),
    WP_WINDOWS_FIELD("splitSlice", parts.columns.outer),
    WP_WINDOWS_FIELD("maxCountLength", shares.piece_values),
    WP_WINDOWS_FIELD("valueBufferLength", value_cell_bytes),
    WP_WINDOWS_FIELD("indexBufferLength", index_cell_bytes),
};

static const wp_tiling_form form = {WP_PLACED(fields),
                                    WP_CHOICES(wp_windows_tiling, shares, index_cell_bytes),
                                    .log.marks = {"kernelBlockFactorH:"}};

static bool takes_windows(const wp_plan *plan, wp_note *reason) {
  const int64_t *padding = wp_pool_of(plan)->geometry.padding;
  if (!wp_pool_is_dense(plan, reason)) return false;
  return (padding[WP_H] == 0 && padding[WP_W] == 0) ||
         wp_verdict(false, reason, "padding is %s; it needs 0", wp_format_list(padding + WP_H, 2).text);
}

static bool can_run(const wp_plan *plan, wp_note *reason) {
  const int64_t outputs = wp_pool_of(plan)->outputs;
  return takes_windows(plan, reason) &&
         (outputs <= plan->device.cores ||
          wp_verdict(false, reason, "%ld outputs need a core each, and there are %ld", outputs,
                     plan->device.cores));
}

static bool admits_count(const wp_plan *plan, int64_t outputs, wp_note *reason) {
  const int64_t taps = wp_volume(wp_pool_of(plan)->geometry.kernel);
  const int64_t bound = wp_min(plan->device.cores, FEW_OUTPUTS);
  return wp_verdict(outputs < bound && taps >= LEAST_TAPS, reason,
                    "there are %ld outputs (at most %ld), and a window has %ld taps (at least %d)", outputs,
                    bound - 1, taps, LEAST_TAPS);
}

static bool admits(const wp_plan *plan, wp_note *reason) {
  return admits_count(plan, wp_pool_of(plan)->outputs, reason);
}

void wp_multi_core_flag_miscount(wp_plan *plan) {
  const int64_t outputs = wp_pool_of(plan)->outputs;
  const int64_t held = outputs & UINT32_MAX;
  wp_note unused;
  if (held == outputs || plan->forced || !takes_windows(plan, &unused) || !admits_count(plan, held, &unused))
    return;
  wp_plan_flag(
      plan, WP_HAZARD_COUNT_WRAP,
      "the vendor's planner holds the %ld outputs in 32 bits, and gives the job to multi_core as one of %ld; "
      "this plan counts in 64",
      outputs, held);
}

// A value takes 4 bytes of input, 4 of a ramp, and a bit of a mask.
static int64_t largest_piece(const wp_plan *plan) {
  enum { BITS_PER_VALUE = 32 + 32 + 1 };
  return wp_round_down((plan->device.ub_bytes - CELLS_BYTES) * 8 / BITS_PER_VALUE, PIECE_UNIT);
}

// Returns how many parts there are, which is at most `cores`.
static int64_t cut_window(const int64_t kernel[WP_AXES], int64_t cores, wp_window_parts *parts) {
  const int64_t height = kernel[WP_H];
  const int64_t width = kernel[WP_W];
  if (height > cores / 2 || width < LEAST_COLUMNS) {
    const wp_cut bands = wp_cut_of(height, wp_ceil_div(height, cores));
    *parts = (wp_window_parts){.rows = bands.inner, .last_rows = bands.tail};
    return bands.outer;
  }
  const int64_t columns = wp_max(LEAST_COLUMNS, wp_ceil_div(width, cores / height));
  *parts = (wp_window_parts){.by_columns = true, .columns = wp_cut_of(width, columns)};
  return height * parts->columns.outer;
}

static bool tile_job(wp_plan *plan, wp_error *error) {
  static const int64_t type_keys[] = {[WP_FLOAT32] = 0, [WP_BFLOAT16] = 2, [WP_FLOAT16] = 4};
  const wp_pool *pool = wp_pool_of(plan);
  const wp_override *override = &plan->job.override;
  const int64_t most = wp_min(wp_blocks_for(plan), plan->device.cores) / pool->outputs;
  if (!wp_override_within("block_dim", override->block_dim, pool->outputs, WP_MAX_BLOCKS, error) ||
      !wp_override_within("cores_per_window", override->cores_per_window, 1, most, error) ||
      !wp_override_within("piece", override->piece, 1, largest_piece(plan), error)) {
    return false;
  }
  wp_windows_tiling *tiling = (wp_windows_tiling *)plan->tiling;
  *tiling = (wp_windows_tiling){
      pool->geometry,
      {.blocks = pool->outputs, .piece_values = wp_number_or(override->piece, largest_piece(plan))},
      .value_cell_bytes = VALUE_CELL_BYTES,
      .index_cell_bytes = INDEX_CELL_BYTES};
  tiling->shares.cores_per_window =
      cut_window(pool->geometry.kernel, wp_number_or(override->cores_per_window, most), &tiling->parts);
  plan->tiling_key = KEY + type_keys[pool->dtype] + (pool->index_bytes == 8 ? KEY_64_BITS : 0);
  plan->block_dim = pool->outputs * tiling->shares.cores_per_window;
  plan->workspace_bytes += VALUE_CELL_BYTES + INDEX_CELL_BYTES;
  return true;
}

static bool adopt(wp_plan *plan) {
  const wp_windows_tiling *tiling = (const wp_windows_tiling *)plan->tiling;
  const wp_window_parts *parts = &tiling->parts;
  plan->block_dim = wp_mul_sat(tiling->shares.blocks, tiling->shares.cores_per_window);
  return plan->block_dim <= plan->device.cores && tiling->shares.piece_values >= 1 &&
         wp_max(tiling->shares.piece_values, wp_max(parts->rows, parts->columns.inner)) <= INT32_MAX &&
         (!parts->by_columns || parts->columns.outer >= 1) &&
         wp_is_offset(wp_mul_sat(tiling->shares.blocks, wp_pool_of(plan)->plane));
}

static void flag_overhang(wp_plan *plan, int axis) {
  const int64_t beyond = wp_overhang(&wp_pool_of(plan)->geometry, axis);
  if (beyond <= 0) return;
  wp_plan_flag(
      plan, WP_HAZARD_UNCLIPPED_WINDOW,
      "the last window on axis %c overhangs the input by %ld; the vendor's kernel reads on into what follows",
      wp_axis_letter(axis), beyond);
}

// The values of the largest piece, with each row filled to a block.
static int64_t fullest_piece(const wp_pool *pool, const wp_windows_tiling *tiling) {
  const wp_window_parts *parts = &tiling->parts;
  const int64_t most = tiling->shares.piece_values;
  const int64_t rows = parts->by_columns ? 1 : wp_max(parts->rows, parts->last_rows);
  const int64_t width = parts->by_columns ? wp_max(parts->columns.inner, parts->columns.tail)
                                          : wp_min(pool->geometry.kernel[WP_W], pool->geometry.input[WP_W]);
  const int64_t row = wp_round_up(wp_max(width, 1), WP_BLOCK_BYTES / pool->value_bytes);
  return row > most ? most : wp_min(rows, most / row) * row;
}

static void review(wp_plan *plan) {
  const wp_pool *pool = wp_pool_of(plan);
  const wp_windows_tiling *tiling = (const wp_windows_tiling *)plan->tiling;
  flag_overhang(plan, WP_H);
  if (tiling->parts.by_columns) flag_overhang(plan, WP_W);
  if (plan->used_blocks > SLOTS) {
    wp_plan_flag(plan, WP_HAZARD_SLOT_OVERRUN,
                 "%ld cores each write a result to the workspace, and the vendor's kernel has slots for %d",
                 plan->used_blocks, SLOTS);
  }
  const int64_t cleared = wp_round_up(fullest_piece(pool, tiling), NAN_PASS_UNIT);
  if (pool->dtype != WP_FLOAT16 && cleared > tiling->shares.piece_values) {
    wp_plan_flag(
        plan, WP_HAZARD_NAN_OVERRUN,
        "to find a NaN, the vendor's kernel fills a piece up to %ld values, which overruns its buffer of %ld "
        "and loses the NaN",
        cleared, tiling->shares.piece_values);
  }
}

static void describe_space(const wp_plan *plan, wp_space *space) {
  const int64_t most = plan->device.cores / wp_pool_of(plan)->outputs;
  wp_knob_add_divisions(wp_space_add_number(space, offsetof(wp_override, cores_per_window)), most, most);
  wp_knob *piece = wp_space_add_number(space, offsetof(wp_override, piece));
  wp_knob_add(piece, largest_piece(plan));
  for (int64_t size = largest_piece(plan); size >= LEAST_TAPS; size /= 2)
    wp_knob_add(piece, wp_round_down(size, NAN_PASS_UNIT));
}

const wp_strategy wp_multi_core = {
    .name = "multi_core",
    .summary = "cuts each window among several cores, which meet at a barrier; for a few big 2-D windows",
    .units = WP_UNIT_VECTOR_REGISTERS,
    .forms = {&form},
    .can_run = can_run,
    .admits = admits,
    .tile = tile_job,
    .adopt = adopt,
    .review = review,
    .overrides = {"piece", "cores_per_window"},
    .describe_space = describe_space,
    .kernel = &wp_multi_core_kernel,
    .stand_in = wp_windows_stand_in,
};
