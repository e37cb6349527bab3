// no_expand_indices: a tile is up to a repeat's lanes of planes, and grows along W, then H, then D.
#include "emulator/ops/pool/a2/planning.h"
#include "emulator/ops/pool/stand_ins.h"

enum {
  KEY = 300001,
  KEY_PADDED = 1,
  MOST_BYTES = 188160,
  ENOUGH_BYTES = MOST_BYTES - 2048,  // a tile above this ends the search
  PADDING_SCRATCH_BYTES = 256,
};

#define FIELD(name, member) WP_FIELD(wp_no_expand_tiling, name, member)
#define BACK_PAD(name, axis) \
  { name, offsetof(wp_no_expand_tiling, pad_back[axis]), .type = WP_FIELD_UNSIGNED }
#define CUT(name, axis)                                                                  \
  FIELD(name "Factor", grid.cuts[axis].inner), FIELD(name "Tail", grid.cuts[axis].tail), \
      FIELD(name "Outer", grid.cuts[axis].outer)
#define DHW(d, h, w, member) WP_DHW_FIELDS(wp_no_expand_tiling, d, h, w, grid.member)

static const wp_placed_field fields[] = {
    FIELD("nc", planes),
    DHW("dx", "hx", "wx", input),
    DHW("kd", "kh", "kw", kernel),
    DHW("sd", "sh", "sw", stride),
    FIELD("pf", grid.pad_front),
    BACK_PAD("pb", WP_D),
    FIELD("pl", grid.pad_left),
    BACK_PAD("pr", WP_W),
    FIELD("pt", grid.pad_top),
    BACK_PAD("pd", WP_H),
    DHW("dy", "hy", "wy", output),
    CUT("nc", 0),
    CUT("dy", 1),
    CUT("hy", 2),
    CUT("wy", 3),
    FIELD("blockFactor", grid.shares.per_block),
    FIELD("blockTail", grid.shares.in_last_block),
    FIELD("totalIdx", tiles),
    FIELD("coreNums", grid.shares.blocks),
    FIELD("inputBufferSize", input_bytes),
    FIELD("outputMaxBufferSize", value_bytes),
    FIELD("outputIndiceBufferSize", index_bytes),
    FIELD("indiceTempBufferSize", template_bytes),
    FIELD("maskBufferSize", mask_bytes),
};

static const wp_tiling_form form = {WP_PLACED(fields), WP_CHOICES(wp_no_expand_tiling, grid.cuts, pad_back),
                                    .log = {.marks = {"ncFactor"}, .line_per_field = true}};

static int64_t lanes_of(const wp_pool *pool) { return WP_REGISTER_BYTES / wp_a2_compute_bytes(pool); }

static void size_buffers(const wp_pool *pool, const int64_t tile[WP_TILE_AXES], wp_no_expand_tiling *sizes) {
  const int64_t position_bytes = wp_round_up(tile[0], WP_TRANSPOSED_ROWS) * wp_a2_compute_bytes(pool);
  const int64_t columns = wp_round_up(tile[WP_AXES], WP_TRANSPOSED_ROWS);
  const int64_t results = tile[1] * tile[2] * columns;
  const int64_t index_row_bytes = lanes_of(pool) * (int64_t)sizeof(int32_t);
  sizes->input_bytes = wp_mul_sat(wp_tile_box_values(pool, tile), position_bytes);
  sizes->value_bytes = wp_mul_sat(results, position_bytes);
  sizes->index_bytes = wp_mul_sat(results, index_row_bytes);
  sizes->template_bytes = columns * index_row_bytes;
  sizes->mask_bytes = columns * WP_BLOCK_BYTES;
}

static int64_t buffer_bytes(const wp_no_expand_tiling *tiling) {
  const int64_t each[] = {tiling->input_bytes, tiling->value_bytes, tiling->index_bytes,
                          tiling->template_bytes, tiling->mask_bytes};
  int64_t total = 0;
  for (int i = 0; i < WP_COUNT(each); i++) total = wp_add_sat(total, each[i]);
  return wp_mul_sat(total, 2);
}

static int64_t footprint(const wp_pool *pool, const int64_t tile[WP_TILE_AXES]) {
  wp_no_expand_tiling sizes;
  size_buffers(pool, tile, &sizes);
  return buffer_bytes(&sizes);
}

static bool fits(const wp_plan *plan, const int64_t tile[WP_TILE_AXES]) {
  return footprint(wp_pool_of(plan), tile) <= MOST_BYTES;
}

static bool fits_with_planes(const wp_plan *plan, int64_t planes, wp_note *reason) {
  const int64_t needed = footprint(wp_pool_of(plan), (int64_t[]){planes, 1, 1, 1});
  return wp_verdict(needed <= MOST_BYTES, reason,
                    "a tile of one output in %ld plane%s needs %ld bytes of UB, %s %d", planes,
                    planes == 1 ? "" : "s", needed, needed <= MOST_BYTES ? "at most" : "above", MOST_BYTES);
}

static bool can_run(const wp_plan *plan, wp_note *reason) {
  return wp_pool_is_undilated(plan, reason) && fits_with_planes(plan, 1, reason);
}

static bool admits(const wp_plan *plan, wp_note *reason) {
  const wp_pool *pool = wp_pool_of(plan);
  return fits_with_planes(plan, wp_min(pool->planes, lanes_of(pool)), reason);
}

// The vendor's bisection, whose steps differ on W. Returns whether the next axis may grow too.
static bool grow(const wp_pool *pool, int64_t tile[WP_TILE_AXES], int axis) {
  int64_t low = 1;
  int64_t high = pool->geometry.output[axis];
  while (low < high) {
    const int64_t middle = (low + high + 1) / 2;
    tile[axis + 1] = middle;
    const int64_t needed = footprint(pool, tile);
    if (needed > MOST_BYTES) {
      high = axis == WP_W ? middle - 1 : (low + high) / 2;
    } else if (needed > ENOUGH_BYTES) {
      return false;
    } else {
      low = middle;
    }
  }
  tile[axis + 1] = low;
  return low == pool->geometry.output[axis];
}

static void search_tile(const wp_plan *plan, int64_t tile[WP_TILE_AXES]) {
  const wp_pool *pool = wp_pool_of(plan);
  tile[0] = wp_min(pool->planes, lanes_of(pool));
  tile[1] = tile[2] = tile[3] = 1;
  if (!fits(plan, tile)) wp_tile_shrink(plan, tile, 0, fits);  // only where the job forces the strategy
  for (int axis = WP_W; axis >= WP_D; axis--) {
    if (!grow(pool, tile, axis)) break;
  }
}

static int64_t explain(const wp_plan *plan, const int64_t tile[WP_TILE_AXES], wp_note *why) {
  const int64_t needed = footprint(wp_pool_of(plan), tile);
  why->name = "ub_capacity";
  wp_note_set(why, "needs %ld bytes of UB, and the kernel has %d", needed, MOST_BYTES);
  return needed;
}

// Where this is negative, the vendor's unsigned field wraps.
static int64_t back_padding(const wp_pool *pool, int axis) {
  const wp_window_geometry *geometry = &pool->geometry;
  const int64_t input = geometry->input[axis], output = geometry->output[axis];
  const int64_t kernel = geometry->kernel[axis], stride = geometry->stride[axis];
  const int64_t padding = geometry->padding[axis];
  if (!pool->ceil_mode) return padding;
  const bool dropped_a_window = (input + 2 * padding - kernel + stride - 1) / stride == output;
  if (!dropped_a_window) return padding ? padding : wp_max(wp_overhang(geometry, axis), 0);
  if (output == 1 && stride > kernel + 1) return kernel + 1 - stride - padding - input;
  return 0;
}

static bool tile_job(wp_plan *plan, wp_error *error) {
  static const wp_tiler tiler = {search_tile, fits, explain, lanes_of, "a repeat"};
  const wp_pool *pool = wp_pool_of(plan);
  int64_t tile[WP_TILE_AXES];
  if (!wp_tile_plan(plan, &tiler, tile, error)) return false;
  wp_no_expand_tiling *tiling = (wp_no_expand_tiling *)plan->tiling;
  tiling->tiles = wp_tile_grid_items(&tiling->grid);
  tiling->planes = pool->planes;
  size_buffers(pool, tile, tiling);
  bool is_padded = false;
  for (int axis = 0; axis < WP_AXES; axis++) {
    tiling->pad_back[axis] = back_padding(pool, axis);
    is_padded |= tiling->pad_back[axis] != 0 || pool->geometry.padding[axis] != 0;
  }
  plan->tiling_key = KEY + (is_padded ? KEY_PADDED : 0);
  return true;
}

static bool adopt(wp_plan *plan) {
  const wp_no_expand_tiling *tiling = (const wp_no_expand_tiling *)plan->tiling;
  const int64_t planes = wp_max(tiling->grid.cuts[0].inner, tiling->grid.cuts[0].tail);
  return wp_tile_grid_adopt(plan) && planes <= lanes_of(wp_pool_of(plan)) &&
         wp_is_offset(buffer_bytes(tiling));
}

// An output that starts in the left padding has a select forced at its first real tap. That misses
// where outputs are scanned alone, and past the eighth output of float16.
static bool misses_forced_select(const wp_pool *pool, const wp_tile_grid *grid) {
  enum { FORCED_HALVES = 8 };
  const int64_t stride = grid->stride[WP_W], columns = grid->cuts[WP_AXES].inner;
  const int64_t position_blocks =
      wp_round_up(grid->cuts[0].inner, WP_TRANSPOSED_ROWS) * wp_a2_compute_bytes(pool) / WP_BLOCK_BYTES;
  if (stride * position_blocks > WP_MOST_STRIDE && columns > 1 && grid->pad_left > stride) return true;
  return pool->dtype == WP_FLOAT16 && columns > FORCED_HALVES && grid->pad_left > FORCED_HALVES * stride;
}

static void review(wp_plan *plan) {
  static const char *const back_pads[] = {"pb", "pr", "pd"};
  const wp_no_expand_tiling *tiling = (const wp_no_expand_tiling *)plan->tiling;
  for (int i = 0; i < WP_COUNT(back_pads); i++)
    wp_plan_mark_unread(plan, back_pads[i], "it only decides the tiling key");
  // No tile would fit the smallest UBs. A given tiling is run as it is.
  plan->borrows_ub = !plan->job.tiling.given;
  wp_a2_flag_small_ub(plan, buffer_bytes(tiling) + PADDING_SCRATCH_BYTES,
                      plan->borrows_ub ? "; a run has the chip's whole UB" : "");
  if (misses_forced_select(wp_pool_of(plan), &tiling->grid)) {
    wp_plan_flag(
        plan, WP_HAZARD_PADDING_INDEX,
        "with padding %ld and stride %ld on axis W, the vendor's kernel gives a window of only -inf an "
        "index in the padding",
        tiling->grid.pad_left, tiling->grid.stride[WP_W]);
  }
  if (plan->planner->revision == WP_REVISION_2026_02) {
    wp_plan_flag(
        plan, WP_HAZARD_MISSING_BARRIER,
        "the vendor's kernel has no barrier between its last max and the transposition; 2026-08 adds one");
  }
  wp_tile_flag_idle_cores(plan);
}

static void describe_space(const wp_plan *plan, wp_space *space) {
  wp_tile_describe_space(plan, lanes_of(wp_pool_of(plan)), WP_TILE_AXES, space);
}

const wp_strategy wp_no_expand = {
    .name = "no_expand_indices",
    .summary = "910B: transposes tiles so that a lane is a plane, and a repeat an output",
    .key = KEY,
    .units = WP_UNIT_UB_VECTOR,
    .forms = {&form},
    .can_run = can_run,
    .admits = admits,
    .tile = tile_job,
    .adopt = adopt,
    .review = review,
    .overrides = {"tile"},
    .describe_space = describe_space,
    .kernel = &wp_no_expand_kernel,
    .stand_in = wp_tiles_stand_in,
};
