// no_expand_indices: a tile is up to a repeat's lanes of planes, and grows along W, then H, then D.
#include "emulator/ops/pool/a2/planning.h"
#include "emulator/ops/pool/stand_ins.h"

enum {
  KEY = 300001,  // and one more if there is padding
  MOST_BYTES = 188160,
  ENOUGH_BYTES = MOST_BYTES - 2048,  // a tile above this ends the search
  EDGE = 16,                         // of a transposition
};

#define FIELD(name, member) \
  { name, offsetof(wp_no_expand_tiling, member) }
#define BACK_PAD(name, axis) \
  { name, offsetof(wp_no_expand_tiling, pad_back[axis]), .type = WP_FIELD_UNSIGNED }
#define CUT(name, axis)                                                                  \
  FIELD(name "Factor", grid.cuts[axis].inner), FIELD(name "Tail", grid.cuts[axis].tail), \
      FIELD(name "Outer", grid.cuts[axis].outer)
#define DHW(d, h, w, member) \
  FIELD(d, grid.member[WP_D]), FIELD(h, grid.member[WP_H]), FIELD(w, grid.member[WP_W])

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
    FIELD("blockFactor", grid.tiles_per_block),
    FIELD("blockTail", grid.tiles_in_last_block),
    FIELD("totalIdx", tiles),
    FIELD("coreNums", grid.blocks),
    FIELD("inputBufferSize", input_bytes),
    FIELD("outputMaxBufferSize", value_bytes),
    FIELD("outputIndiceBufferSize", index_bytes),
    FIELD("indiceTempBufferSize", template_bytes),
    FIELD("maskBufferSize", mask_bytes),
};

static const wp_tiling_form form = {.placed = fields,
                                    .field_count = WP_COUNT(fields),
                                    .log = {.marks = {"ncFactor"}, .line_per_field = true}};

static int64_t lanes_of(const wp_pool *pool) { return WP_REGISTER_BYTES / wp_a2_compute_bytes(pool); }

static void size_buffers(const wp_pool *pool, const int64_t tile[WP_TILE_AXES], wp_no_expand_tiling *sizes) {
  const int64_t position_bytes = wp_round_up(tile[0], EDGE) * wp_a2_compute_bytes(pool);
  const int64_t columns = wp_round_up(tile[WP_AXES], EDGE);
  const int64_t results = tile[1] * tile[2] * columns;
  const int64_t index_row_bytes = lanes_of(pool) * (int64_t)sizeof(int32_t);
  sizes->input_bytes = wp_mul_sat(wp_tile_box_values(pool, tile), position_bytes);
  sizes->value_bytes = wp_mul_sat(results, position_bytes);
  sizes->index_bytes = wp_mul_sat(results, index_row_bytes);
  sizes->template_bytes = columns * index_row_bytes;
  sizes->mask_bytes = columns * WP_BLOCK_BYTES;
}

int64_t wp_no_expand_footprint(const wp_no_expand_tiling *tiling) {
  const int64_t each[] = {tiling->input_bytes, tiling->value_bytes, tiling->index_bytes,
                          tiling->template_bytes, tiling->mask_bytes};
  int64_t total = 0;
  for (int i = 0; i < WP_COUNT(each); i++) total = wp_add_sat(total, each[i]);
  return wp_mul_sat(total, 2);
}

static int64_t footprint(const wp_pool *pool, const int64_t tile[WP_TILE_AXES]) {
  wp_no_expand_tiling sizes;
  size_buffers(pool, tile, &sizes);
  return wp_no_expand_footprint(&sizes);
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

// Returns whether the next axis may grow too.
static bool grow(const wp_pool *pool, int64_t tile[WP_TILE_AXES], int axis) {
  int64_t low = 1;
  int64_t high = pool->geometry.output[axis];
  while (low < high) {
    const int64_t middle = tile[axis + 1] = (low + high + 1) / 2;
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

static bool check_tile(const wp_plan *plan, const int64_t tile[WP_TILE_AXES], wp_error *error) {
  const wp_pool *pool = wp_pool_of(plan);
  if (tile[0] > lanes_of(pool))
    return wp_illegal(error, "range", "override.tile has %ld planes; a repeat holds %ld", tile[0],
                      lanes_of(pool));
  if (fits(plan, tile)) return true;
  const int64_t needed = footprint(pool, tile);
  (void)wp_illegal(error, "ub_capacity",
                   "override.tile is %s, which needs %ld bytes of UB, and the kernel has %d",
                   wp_format_list(tile, WP_TILE_AXES).text, needed, MOST_BYTES);
  wp_tile_suggest(plan, tile, 1, fits, needed, error);
  return false;
}

// Where this is negative, the vendor's unsigned field wraps.
static int64_t back_padding(const wp_pool *pool, int axis) {
  const wp_window_geometry *geometry = &pool->geometry;
  const int64_t input = geometry->input[axis], output = geometry->output[axis];
  const int64_t kernel = geometry->kernel[axis], stride = geometry->stride[axis];
  const int64_t padding = geometry->padding[axis];
  if (!pool->ceil_mode) return padding;
  const bool dropped_a_window = (input + 2 * padding - kernel + stride - 1) / stride == output;
  if (dropped_a_window) return output == 1 && stride > kernel + 1 ? kernel + 1 - stride - padding - input : 0;
  return padding ? padding : wp_max(wp_a2_span(geometry, axis, output) - input, 0);
}

static bool tile_job(wp_plan *plan, const wp_override *override, wp_error *error) {
  const wp_pool *pool = wp_pool_of(plan);
  int64_t tile[WP_TILE_AXES];
  if (!wp_tile_choose(plan, override, search_tile, tile, error) || !check_tile(plan, tile, error))
    return false;
  wp_no_expand_tiling *tiling = (wp_no_expand_tiling *)plan->tiling;
  tiling->grid = wp_tile_grid_for(pool, tile, wp_blocks_for(plan, override));
  tiling->tiles = wp_tile_grid_items(&tiling->grid);
  tiling->planes = pool->planes;
  size_buffers(pool, tile, tiling);
  bool is_padded = false;
  for (int axis = 0; axis < WP_AXES; axis++) {
    tiling->pad_back[axis] = back_padding(pool, axis);
    is_padded |= tiling->pad_back[axis] != 0 || pool->geometry.padding[axis] != 0;
  }
  plan->choices =
      WP_FIELDS_FROM(wp_no_expand_tiling, grid.cuts, offsetof(wp_no_expand_tiling, planes) / sizeof(int64_t));
  plan->tiling_key = KEY + is_padded;
  plan->block_dim = tiling->grid.blocks;
  return true;
}

static bool adopt(wp_plan *plan) {
  const wp_no_expand_tiling *tiling = (const wp_no_expand_tiling *)plan->tiling;
  const int64_t planes = wp_max(tiling->grid.cuts[0].inner, tiling->grid.cuts[0].tail);
  return wp_tile_grid_adopt(plan) && planes <= lanes_of(wp_pool_of(plan)) &&
         wp_is_offset(wp_no_expand_footprint(tiling));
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
    .review = wp_no_expand_review,
    .overrides = {"tile"},
    .describe_space = describe_space,
    .kernel = &wp_no_expand_kernel,
    .stand_in = wp_tiles_stand_in,
};
