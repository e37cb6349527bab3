#include "emulator/ops/pool/nhwc/nhwc.h"
#include "emulator/ops/pool/stand_ins.h"

enum { NARROW_KEY = 700001, WIDE_KEY = 800001, KEY_PADDED = 1, CHANNELS = WP_NHWC_C + 1 };

_Static_assert(sizeof(wp_nhwc_tiling) <= WP_TILING_WORDS * sizeof(int64_t), "the tiling must fit in a plan");

#define FIELD(name, member) WP_FIELD(wp_nhwc_tiling, name, member)

// The grid's first two paddings are those of H and W.
static const wp_placed_field fields[] = {
    FIELD("cInput", grid.input[WP_NHWC_C]),
    WP_GRID_WINDOW(WP_NHWC_H),
    FIELD("padLeft", grid.pad_top),
    FIELD("padTop", grid.pad_front),
    FIELD("hDilation", dilation[WP_NHWC_H]),
    FIELD("wDilation", dilation[WP_NHWC_W]),
    WP_GRID_CUT("nOutput", 0),
    WP_GRID_CUT("hOutput", 1),
    WP_GRID_CUT("wOutput", 2),
    WP_GRID_CUT("cOutput", 3),
    WP_GRID_SHARES,
    FIELD("inputBufferSize", input_bytes),
    FIELD("maxValueBufferSize", value_bytes),
    FIELD("argmaxBufferSize", index_bytes),
    FIELD("isPad", padded),
    FIELD("isSplitKernel", cuts_window),
    WP_CUT_FIELDS(wp_nhwc_tiling, "hKernel", pieces[WP_NHWC_H]),
    WP_CUT_FIELDS(wp_nhwc_tiling, "wKernel", pieces[WP_NHWC_W]),
    FIELD("tilingKey", key),
};

static const char *const unlogged[] = {"hDilation", "wDilation", "tilingKey", NULL};

// Its second line has the same heading as gather's.
static const wp_tiling_form form = {
    WP_PLACED(fields),
    WP_CHOICES(wp_nhwc_tiling, grid.cuts, key),
    .log = {.marks = {"WithArgmaxV3NhwcBaseInfo", "cOutputInner"},
            .unlogged = unlogged,
            .cuts = {WP_LOGGED_CUT("nInput", "nOutput")},
            WP_LOGGED_TYPES,
            .cores = "totalCoreNum",
            .ub_bytes = "availableUb"},
};

static bool can_run(const wp_plan *plan, wp_note *reason) {
  if (!wp_pool_of(plan)->channels_last)
    return wp_verdict(false, reason, "data_format is NCHW; it needs NHWC");
  return wp_pool_is_undilated(plan, reason);
}

// Sizes saturate, since the search also tries tiles far beyond any UB.
typedef struct {
  int64_t pixel;  // a tile's channels, filled to a block
  int64_t input, values, indices;
} buffer_sizes;

static buffer_sizes size_buffers(const wp_plan *plan, const int64_t tile[WP_TILE_AXES]) {
  const wp_pool pool = wp_tiled_pool(plan);
  const int64_t channels = wp_round_up(tile[CHANNELS], WP_BLOCK_BYTES / pool.value_bytes);
  const int64_t results = tile[0] * tile[1] * tile[2] * channels;
  return (buffer_sizes){channels * pool.value_bytes,
                        wp_mul_sat(wp_tile_box_values(&pool, tile), tile[0] * pool.value_bytes),
                        results * pool.value_bytes, results * pool.index_bytes};
}

// What the UB leaves for one input buffer.
static int64_t input_room(const wp_plan *plan, const buffer_sizes *sizes) {
  return plan->device.ub_bytes / 2 - WP_NHWC_SCRATCH_BYTES - sizes->values - sizes->indices;
}

static bool fits(const wp_plan *plan, const int64_t tile[WP_TILE_AXES]) {
  const buffer_sizes sizes = size_buffers(plan, tile);
  return sizes.input <= input_room(plan, &sizes);
}

// The window of one register of outputs can be cut until it fits.
static bool is_legal(const wp_plan *plan, const int64_t tile[WP_TILE_AXES]) {
  return fits(plan, tile) ||
         (tile[0] * tile[1] * tile[2] == 1 && tile[CHANNELS] <= wp_nhwc_lanes(wp_pool_of(plan)));
}

static bool is_good(const wp_plan *plan, const int64_t tile[WP_TILE_AXES]) {
  const wp_pool pool = wp_tiled_pool(plan);
  return fits(plan, tile) && wp_tile_count(&pool, tile) >= plan->device.cores;
}

static bool is_good_in_registers(const wp_plan *plan, const int64_t tile[WP_TILE_AXES]) {
  return is_good(plan, (int64_t[]){1, 1, 1, tile[CHANNELS] * wp_nhwc_lanes(wp_pool_of(plan))});
}

static void search_tile(const wp_plan *plan, int64_t tile[WP_TILE_AXES]) {
  const wp_pool *pool = wp_pool_of(plan);
  const int64_t lanes = wp_nhwc_lanes(pool);
  if (wp_tile_search(plan, plan->device.cores, CHANNELS, is_good, tile) || pool->channels <= lanes) return;
  tile[CHANNELS] = wp_ceil_div(pool->channels / 2, lanes);
  wp_tile_shrink(plan, tile, CHANNELS, is_good_in_registers);
  tile[CHANNELS] *= lanes;
}

static int64_t explain(const wp_plan *plan, const int64_t tile[WP_TILE_AXES], wp_note *why) {
  const buffer_sizes sizes = size_buffers(plan, tile);
  const int64_t needed =
      wp_mul_sat(wp_add_sat(sizes.input, sizes.values + sizes.indices + WP_NHWC_SCRATCH_BYTES), 2);
  why->name = "ub_capacity";
  wp_note_set(
      why,
      "needs %ld bytes of UB (twice %ld input, %ld values, %ld indices and %d scratch), and ub_bytes is %ld",
      needed, sizes.input, sizes.values, sizes.indices, WP_NHWC_SCRATCH_BYTES, plan->device.ub_bytes);
  return needed;
}

// Into the fewest pieces of at most `most`, as evenly as they go.
static wp_cut cut_evenly(int64_t taps, int64_t most) {
  return wp_cut_of(taps, wp_ceil_div(taps, wp_ceil_div(taps, wp_max(most, 1))));
}

// Whole rows if one fits, and else stretches of a row.
static void cut_window(const wp_plan *plan, const buffer_sizes *sizes, wp_nhwc_tiling *tiling) {
  const int64_t *kernel = tiling->grid.kernel;
  const int64_t pixels = input_room(plan, sizes) / sizes->pixel;
  tiling->cuts_window = true;
  tiling->pieces[WP_NHWC_H] = cut_evenly(kernel[WP_NHWC_H], pixels / kernel[WP_NHWC_W]);
  tiling->pieces[WP_NHWC_W] = cut_evenly(kernel[WP_NHWC_W], pixels);
  tiling->input_bytes = tiling->pieces[WP_NHWC_H].inner * tiling->pieces[WP_NHWC_W].inner * sizes->pixel;
}

static int64_t key_of(const wp_pool *pool, const wp_nhwc_tiling *tiling) {
  return (wp_nhwc_is_wide(pool, &tiling->grid) ? WIDE_KEY : NARROW_KEY) + (tiling->padded ? KEY_PADDED : 0);
}

static bool tile_job(wp_plan *plan, wp_error *error) {
  static const wp_tiler tiler = {search_tile, is_legal, explain};
  const wp_pool pool = wp_tiled_pool(plan);
  int64_t tile[WP_TILE_AXES];
  if (!wp_tile_plan(plan, &tiler, tile, error)) return false;
  const buffer_sizes sizes = size_buffers(plan, tile);
  wp_nhwc_tiling *tiling = (wp_nhwc_tiling *)plan->tiling;
  *tiling = (wp_nhwc_tiling){
      tiling->grid,      sizes.input, sizes.values, sizes.indices, wp_tile_needs_padding(&pool),
      .dilation = {1, 1}};
  if (!fits(plan, tile)) cut_window(plan, &sizes, tiling);
  plan->tiling_key = tiling->key = key_of(&pool, tiling);
  return true;
}

static bool adopt(wp_plan *plan) {
  const wp_nhwc_tiling *tiling = (const wp_nhwc_tiling *)plan->tiling;
  plan->tiling_key = key_of(wp_pool_of(plan), tiling);
  if (!tiling->cuts_window) return wp_tile_grid_adopt(plan);
  for (const wp_cut *cut = tiling->pieces; cut < tiling->pieces + WP_NHWC_C; cut++) {
    if (wp_cut_has_zero(*cut) || wp_max(cut->inner, cut->tail) > WP_MAX_UB_BYTES || cut->outer > INT32_MAX)
      return false;
  }
  return wp_tile_grid_adopt_cuts(plan);
}

// The first tile reaches furthest into the padding, and its second window is the first to go wrong.
static void flag_shifted_windows(wp_plan *plan, const wp_tile_grid *grid) {
  const int64_t *padding = wp_pool_of(plan)->geometry.padding + WP_H;
  for (int axis = 0; axis < WP_NHWC_C; axis++) {
    const int64_t outputs = wp_cut_at(grid->cuts[axis + 1], 0).count;
    if (outputs < 2 || padding[axis] <= grid->stride[axis]) continue;
    wp_plan_flag(
        plan, WP_HAZARD_SHIFTED_WINDOW,
        "padding %ld exceeds stride %ld on axis %c; the vendor's kernel reads output 1's window from "
        "coordinate %ld in place of 0, and gives wrong values",
        padding[axis], grid->stride[axis], wp_axis_letter(WP_H + axis), grid->stride[axis]);
  }
}

static void review_cut_window(wp_plan *plan, const wp_nhwc_tiling *tiling) {
  const wp_pool *pool = wp_pool_of(plan);
  const wp_window_geometry *geometry = &pool->geometry;
  for (int axis = WP_H; axis < WP_AXES; axis++) {
    if ((geometry->output[axis] - 1) * geometry->stride[axis] <= geometry->padding[axis]) continue;
    wp_plan_flag(plan, WP_HAZARD_UNSET_INDEX,
                 "a window is cut into pieces; if it holds only -inf, the vendor's kernel gives index 0");
  }
  const int64_t smallest = wp_min(tiling->value_bytes, tiling->index_bytes);
  if (smallest < WP_REGISTER_BYTES) {
    wp_plan_flag(plan, WP_HAZARD_RESULT_OVERRUN,
                 "after a cut window, the vendor's kernel copies %d bytes into a result buffer of %ld",
                 WP_REGISTER_BYTES, smallest);
  }
  const int64_t kept_at = 2 * WP_REGISTER_BYTES / pool->value_bytes * pool->index_bytes;
  if (kept_at >= WP_NHWC_SCRATCH_BYTES) {
    wp_plan_flag(plan, WP_HAZARD_SCRATCH_OVERRUN,
                 "between a window's pieces, the vendor's kernel keeps its indices at byte %ld of a scratch "
                 "buffer of %d",
                 kept_at, WP_NHWC_SCRATCH_BYTES);
  }
}

static void review(wp_plan *plan) {
  const wp_nhwc_tiling *tiling = (const wp_nhwc_tiling *)plan->tiling;
  if (tiling->cuts_window) {
    review_cut_window(plan, tiling);
  } else if (wp_nhwc_is_wide(wp_pool_of(plan), &tiling->grid)) {
    flag_shifted_windows(plan, &tiling->grid);
  }
  wp_tile_flag_idle_cores(plan);
  wp_tile_flag_scattering(plan, 0);
}

const wp_strategy wp_nhwc = {
    .name = "nhwc",
    .summary = "stages tiles of pixels in the UB, with a channel in each vector lane; for 2-D channels last",
    .units = WP_UNIT_VECTOR_REGISTERS,
    .forms = {&form},
    .can_run = can_run,
    .admits_all = "it takes every NHWC job without dilation",
    .tile = tile_job,
    .adopt = adopt,
    .review = review,
    .overrides = {"tile"},
    .describe_space = wp_tile_describe_contiguous,
    .describe_wider_space = wp_tile_describe_any,
    .kernel = &wp_nhwc_kernel,
    .stand_in = wp_tiles_stand_in,
};
