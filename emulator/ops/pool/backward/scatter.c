// The strategies scatter, in both ranks, and nhwc. They share their search and their kernel.
#include "emulator/ops/pool/backward/hazards.h"
#include "emulator/ops/pool/backward/search.h"

enum { SCRATCH_BYTES = 1024 };  // in which the vendor's 2-D scatter keeps its lanes' offsets
enum { KEY_64_BITS = 10 };

static const struct {
  int64_t base, checked;
} keys[] = {
    [WP_SCATTER_WHOLE] = {2049, 0}, [WP_SCATTER_3D] = {1, 1024},  [WP_SCATTER_2D] = {100, 1},
    [WP_NHWC_WIDE] = {700, 1},      [WP_NHWC_BY_ROWS] = {600, 1}, [WP_NHWC_BY_PLANES] = {501, 1},
};

#define DHW(d, h, w, member) WP_DHW_FIELDS(wp_backward_tiling, d, h, w, member)
#define PHASES_2D WP_BACKWARD_HW("hProBatchSize", "wProBatchSize", phases)

// clang-format off
static const wp_placed_field fields_3d[] = {
    DHW("dArgmax", "hArgmax", "wArgmax", geometry.output), DHW("dOutput", "hOutput", "wOutput", geometry.input),
    DHW("dKernel", "hKernel", "wKernel", geometry.kernel), DHW("dStride", "hStride", "wStride", geometry.stride),
    DHW("padD", "padH", "padW", geometry.padding), DHW("dilationD", "dilationH", "dilationW", geometry.dilation),
    WP_BACKWARD_CUT("highAxis", WP_PLANES_AXIS), WP_BACKWARD_CUT("dOutput", WP_D + 1), WP_BACKWARD_PLANE_CUTS,
    WP_BACKWARD_SHARES, WP_BACKWARD_BUFFERS, DHW("dProBatchSize", "hProBatchSize", "wProBatchSize", phases)};
static const wp_placed_field fields_2d[] = {
    WP_BACKWARD_ARGMAX_2D, WP_BACKWARD_WINDOW_2D,
    WP_BACKWARD_CUT("highAxis", WP_PLANES_AXIS), WP_BACKWARD_PLANE_CUTS,
    WP_BACKWARD_SHARES, WP_BACKWARD_FIELD("inputBufferSize", unused_bytes), WP_BACKWARD_BUFFERS, PHASES_2D,
    WP_BACKWARD_FIELD("tilingKey", key), WP_BACKWARD_FIELD("isPad", is_padded)};
static const wp_placed_field fields_nhwc[] = {
    WP_BACKWARD_ARGMAX_2D, WP_BACKWARD_FIELD("cOutput", channels), WP_BACKWARD_WINDOW_2D,
    WP_BACKWARD_CUT("nOutput", WP_PLANES_AXIS), WP_BACKWARD_PLANE_CUTS, WP_BACKWARD_CUT("cOutput", WP_CHANNELS_AXIS),
    WP_BACKWARD_SHARES, WP_BACKWARD_BUFFERS, PHASES_2D, WP_BACKWARD_FIELD("tilingKey", key)};

static const char *const unlogged_3d[] = {
    "dArgmax", "hArgmax", "wArgmax", "dOutput", "hOutput", "wOutput", "dKernel", "hKernel", "wKernel",
    "dStride", "hStride", "wStride", "padD", "padH", "padW", "dilationD", "dilationH", "dilationW", NULL};
// clang-format on
static const char *const unlogged_2d[] = {WP_UNLOGGED_2D, "inputBufferSize", "tilingKey", "isPad", NULL};
static const char *const unlogged_nhwc[] = {WP_UNLOGGED_2D, "cOutput", "tilingKey", NULL};

#define SPLIT_DATA .line_per_field = true, WP_LOGGED_TYPES
#define SPLIT_DATA_2D \
  SPLIT_DATA, .qualifiers = {"splitData.", "baseData.", "inputData."}, .aliases = wp_backward_aliases_2d

static const wp_tiling_form form_3d = {
    WP_PLACED(fields_3d),
    WP_BACKWARD_CHOICES,
    .log = {.marks = {"splitData.highAxisInner"},
            SPLIT_DATA,
            .qualifiers = {"splitData.", "baseData."},
            .unlogged = unlogged_3d,
            .cuts = {WP_LOGGED_AXIS("highAxis"), WP_LOGGED_AXIS("dOutput"), WP_LOGGED_PLANE}},
};

static const wp_tiling_form form_2d = {
    WP_PLACED(fields_2d),
    WP_BACKWARD_CHOICES,
    .log = {.marks = {"splitData.highAxisInner"},
            .unless = "dOutputInner",
            SPLIT_DATA_2D,
            .unlogged = unlogged_2d,
            .cuts = {WP_LOGGED_AXIS("highAxis"), WP_LOGGED_PLANE}},
};

static const wp_tiling_form form_nhwc = {
    WP_PLACED(fields_nhwc),
    WP_BACKWARD_CHOICES,
    .log = {.marks = {"splitData.nOutputInner"},
            SPLIT_DATA_2D,
            .restates = true,
            .unlogged = unlogged_nhwc,
            .cuts = {WP_LOGGED_AXIS("nOutput"), WP_LOGGED_PLANE, WP_LOGGED_AXIS("cOutput")}},
};

static bool scatter_can_run(const wp_plan *plan, wp_note *reason) {
  const wp_pool *pool = wp_pool_of(plan);
  if (!wp_pool_is_planar(plan, reason)) return false;
  if (pool->axes == 3 && pool->planes * pool->plane > INT32_MAX) {
    return wp_verdict(false, reason, "the result has %ld elements; it needs fewer than 2^31",
                      pool->planes * pool->plane);
  }
  const wp_backward_search search = wp_backward_search_for(plan);
  const int64_t least[WP_POOLING_RANK] = {1, 1, 1, wp_min(pool->geometry.input[WP_W], search.lanes), 1};
  const int64_t needed = wp_backward_ub_bytes(wp_search_buffers(&search, least));
  return wp_verdict(needed <= search.room, reason,
                    "a tile of %ld elements in a row needs %ld bytes of UB, and %ld are free",
                    least[WP_COLUMNS_AXIS], needed, search.room);
}

static bool scatter_2d_admits(const wp_plan *plan, wp_note *reason) {
  const wp_window_geometry geometry = wp_without_dilation(wp_pool_of(plan)->geometry);
  const int64_t rows = wp_most_windows(&geometry, WP_H, 1), columns = wp_most_windows(&geometry, WP_W, 1);
  const bool has_lanes = rows < geometry.output[WP_H] || columns < geometry.output[WP_W];
  return wp_verdict(has_lanes, reason,
                    "%ld x %ld of a plane's %ld x %ld windows can cover one element, so %s", rows, columns,
                    geometry.output[WP_H], geometry.output[WP_W],
                    has_lanes ? "some share a pass" : "no two share a pass");
}

static bool nhwc_admits(const wp_plan *plan, wp_note *reason) {
  const bool channels_last = wp_pool_of(plan)->channels_last;
  return wp_verdict(channels_last, reason, "data_format is %s",
                    channels_last ? "NHWC" : "NCHW; it needs NHWC (channels last)");
}

static wp_backward_variant variant_for(const wp_pool *pool, const wp_backward_tiling *tiling) {
  const int64_t lanes = WP_REGISTER_BYTES / pool->index_bytes;
  if (pool->channels_last) {
    if (2 * pool->channels > lanes) return WP_NHWC_WIDE;
    return 2 * pool->channels * pool->geometry.output[WP_W] > lanes ? WP_NHWC_BY_ROWS : WP_NHWC_BY_PLANES;
  }
  if (pool->axes == 2) return WP_SCATTER_2D;
  for (int axis = 0; axis < WP_AXES; axis++) {
    const wp_cut cut = tiling->cuts[axis + 1];
    if (cut.outer > 1 || cut.tail != pool->geometry.input[axis]) return WP_SCATTER_3D;
  }
  return WP_SCATTER_WHOLE;
}

// Whether a window can reach two tiles.
static bool cuts_windows(const wp_backward_tiling *tiling) {
  const wp_window_geometry *geometry = &tiling->geometry;
  for (int axis = 0; axis < WP_AXES; axis++) {
    const wp_cut cut = tiling->cuts[axis + 1];
    if (cut.outer > 1 && (geometry->padding[axis] || cut.inner % geometry->stride[axis] ||
                          wp_most_windows(geometry, axis, 1) > 1))
      return true;
  }
  return false;
}

static int64_t unchecked_key(const wp_plan *plan, wp_backward_variant variant) {
  return keys[variant].base + (plan->index_bits == 64 ? KEY_64_BITS : 0);
}

static bool needs_long_indices(const wp_pool *pool) { return pool->plane > INT32_MAX; }

// A tile of the vendor's own gets the vendor's key, however it was chosen. Others are checked if they need
// it.
static void set_key(wp_plan *plan, const int64_t searched[WP_POOLING_RANK], bool is_checked) {
  const wp_backward_tiling *tiling = wp_backward_tiling_of(plan);
  for (int axis = 0; axis < WP_POOLING_RANK; axis++) {
    if (tiling->cuts[axis].inner != searched[axis]) is_checked = cuts_windows(tiling);
  }
  const wp_backward_variant variant = variant_for(wp_pool_of(plan), tiling);
  plan->tiling_key = unchecked_key(plan, variant) + (is_checked ? keys[variant].checked : 0);
}

static bool choose_index_bits(wp_plan *plan, wp_error *error) {
  const wp_pool *pool = wp_pool_of(plan);
  if (pool->axes == 3) return true;
  plan->index_bits = wp_number_or(plan->job.override.index_bits, needs_long_indices(pool) ? 64 : 32);
  if (plan->index_bits == 32 && !needs_long_indices(pool)) return true;
  if (plan->index_bits == 64 && pool->index_bytes == 8) return true;
  return wp_illegal(
      error, "range",
      "override.index_bits is %ld; it may be 32 for a plane below 2^31 elements, or 64 for int64 indices",
      plan->index_bits);
}

static int64_t scratch_bytes(const wp_pool *pool) {
  return pool->axes == 2 && !pool->channels_last ? SCRATCH_BYTES : 0;
}

static int64_t ub_needed(const wp_pool *pool, wp_backward_buffers buffers) {
  return wp_add_sat(wp_backward_ub_bytes(buffers), scratch_bytes(pool));
}

static bool read_override(const wp_plan *plan, const wp_backward_search *search,
                          int64_t tile[WP_POOLING_RANK], wp_error *error) {
  if (!wp_backward_read_tile(plan, tile, error)) return false;
  const int64_t channels = search->whole[WP_CHANNELS_AXIS];
  if (tile[WP_CHANNELS_AXIS] < channels && 2 * channels <= search->lanes) {
    return wp_illegal(
        error, "range",
        "override.tile has %ld of the %ld channels; so few share a pass, and a tile must have them all",
        tile[WP_CHANNELS_AXIS], channels);
  }
  const int64_t needed = ub_needed(search->pool, wp_search_buffers(search, tile));
  if (needed <= plan->device.ub_bytes) return true;
  const wp_list *given = &plan->job.override.tile;
  (void)wp_illegal(error, "ub_capacity",
                   "override.tile is %s, which needs %ld bytes of UB, and ub_bytes is %ld",
                   wp_format_list(given->values, given->count).text, needed, plan->device.ub_bytes);
  wp_error_add_number(error, "ub_needed", needed);
  wp_error_add_number(error, "ub_available", plan->device.ub_bytes);
  return false;
}

static bool tile_job(wp_plan *plan, wp_error *error) {
  const wp_backward_search search = wp_backward_search_for(plan);
  const bool is_given = plan->job.override.tile.given;
  int64_t searched[WP_POOLING_RANK], given[WP_POOLING_RANK];
  if (!choose_index_bits(plan, error)) return false;
  if (is_given && !read_override(plan, &search, given, error)) return false;
  const bool is_checked = wp_search_tile(&search, searched);
  const int64_t *tile = is_given ? given : searched;
  wp_backward_tiling *tiling = wp_backward_begin(plan, tile);
  tiling->buffers = wp_search_buffers(&search, tile);
  tiling->unused_bytes = tiling->buffers.grads;
  for (int axis = 0; axis < WP_AXES; axis++)
    tiling->phases[axis] = wp_most_windows(&search.geometry, axis, 1);
  tiling->key = unchecked_key(plan, variant_for(search.pool, tiling));
  tiling->is_padded = wp_search_finds_padding(&search);
  set_key(plan, searched, is_checked);
  return true;
}

// Tiling data comes without its key.
static bool adopt(wp_plan *plan) {
  if (!wp_backward_adopt(plan)) return false;
  const wp_backward_search search = wp_backward_search_for(plan);
  int64_t searched[WP_POOLING_RANK];
  const bool is_checked = wp_search_tile(&search, searched);
  set_key(plan, searched, is_checked);
  return true;
}

// What the vendor's kernel makes of the plan. The one by planes exists only in the checked form.
static wp_backward_launch vendors_launch(const wp_plan *plan) {
  wp_backward_launch launch =
      wp_backward_launch_for(plan, variant_for(wp_pool_of(plan), wp_backward_tiling_of(plan)));
  launch.is_checked =
      plan->tiling_key != unchecked_key(plan, launch.variant) || launch.variant == WP_NHWC_BY_PLANES;
  return launch;
}

// Sizes the buffers for the windows that truly reach a tile, or else for pieces that fill the UB.
static void refit_buffers(const wp_plan *plan, wp_backward_launch *launch) {
  wp_backward_tiling *tiling = &launch->tiling;
  const int64_t block_values = WP_BLOCK_BYTES / launch->value_bytes;
  const bool is_nhwc = launch->variant != WP_SCATTER_2D;
  const int64_t window_values =
      is_nhwc ? wp_round_up(wp_longest_cut(tiling->cuts[WP_CHANNELS_AXIS]), block_values) : 1;
  const int64_t box[WP_AXES] = {wp_longest_cut(tiling->cuts[WP_PLANES_AXIS]),
                                wp_windows_over_a_tile(tiling, WP_H),
                                wp_padded_row(launch, wp_windows_over_a_tile(tiling, WP_W))};
  const int64_t sum_bytes = wp_round_up(tiling->buffers.sums, WP_BLOCK_BYTES);
  const int64_t free_bytes =
      (plan->device.ub_bytes - scratch_bytes(wp_pool_of(plan))) / WP_BUFFER_SETS - sum_bytes;
  const int64_t values =
      wp_round_down(free_bytes / (launch->value_bytes + launch->index_bytes), block_values);
  if (values < window_values) return;
  launch->piece_room = wp_min(values / window_values, wp_volume(box));
  tiling->buffers.grads = launch->piece_room * window_values * launch->value_bytes;
  tiling->buffers.indices = launch->piece_room * window_values * launch->index_bytes;
}

// The repairs keep the vendor's tiles, and the cores that own them.
static void prepare(const wp_plan *plan, wp_program *program) {
  const wp_pool *pool = wp_pool_of(plan);
  wp_backward_launch launch = vendors_launch(plan);
  wp_backward_tiling *tiling = &launch.tiling;
  launch.is_checked |= cuts_windows(tiling);
  const bool collides = wp_colliding_axis(&launch) != WP_NO_AXIS;
  bool may_not_fit = !plan->job.tiling.given && ub_needed(pool, tiling->buffers) > plan->device.ub_bytes;
  for (int axis = 0; axis < WP_AXES; axis++) {
    if (collides) tiling->phases[axis] = wp_most_windows(&pool->geometry, axis, 1);
    may_not_fit |= tiling->cuts[axis + 1].outer > 1 &&
                   wp_window_reach(&pool->geometry, axis) > pool->geometry.kernel[axis];
  }
  if (pool->axes == 2 && may_not_fit) refit_buffers(plan, &launch);
  wp_backward_prepare(&launch, program);
  if (scratch_bytes(pool)) wp_program_allocate(program, "scratch", scratch_bytes(pool));
}

static void review(wp_plan *plan) {
  const wp_pool *pool = wp_pool_of(plan);
  const wp_backward_launch vendors = vendors_launch(plan);
  if (vendors.variant == WP_NHWC_BY_PLANES && plan->tiling_key != unchecked_key(plan, vendors.variant)) {
    wp_plan_flag(
        plan, WP_HAZARD_MISSING_KERNEL,
        "the vendor has no kernel for key %ld. This run takes that of key %ld, which checks its tiles",
        plan->tiling_key, unchecked_key(plan, vendors.variant));
  }
  const int64_t needed = ub_needed(pool, vendors.tiling.buffers);
  if (needed > plan->device.ub_bytes && plan->program.ub_bytes <= plan->device.ub_bytes) {
    wp_plan_flag(
        plan, WP_HAZARD_UB_OVERRUN,
        "the tiling's buffers take %ld bytes of UB, and ub_bytes is %ld. This run shrinks them, and loads "
        "in pieces what does not fit",
        needed, plan->device.ub_bytes);
  }
  wp_flag_scatter_hazards(plan, &vendors);
  if (vendors.is_long != needs_long_indices(pool)) plan->kernel_changes |= WP_CHANGE_INDEX_BITS;
  if (vendors.variant == WP_SCATTER_2D)
    wp_plan_mark_unread(plan, "inputBufferSize", "the vendor's kernel has no such buffer");
}

static const wp_kernel kernel = {
    .prepare = prepare, .share = wp_backward_share, .step = wp_backward_step, .item_of = wp_backward_item_of};

#define BY_PASSES                                                                                          \
  .units = WP_UNIT_VECTOR_REGISTERS, .tile = tile_job, .adopt = adopt, .review = review,                   \
  .describe_space = wp_backward_describe_space, .kernel = &kernel, .can_fuse = wp_backward_tiles_can_fuse, \
  .stand_in = wp_backward_tiles_stand_in

static const char scatter_summary[] = "sums a tile of the result in the UB, with one window per vector lane";

const wp_strategy wp_backward_scatter = {"scatter",
                                         scatter_summary,
                                         BY_PASSES,
                                         .forms = {&form_3d},
                                         .can_run = scatter_can_run,
                                         .admits = scatter_can_run,
                                         .overrides = {"tile"}};

const wp_strategy wp_backward_scatter_2d = {"scatter",
                                            scatter_summary,
                                            BY_PASSES,
                                            .forms = {&form_2d},
                                            .can_run = scatter_can_run,
                                            .admits = scatter_2d_admits,
                                            .overrides = {"tile", "index_bits"}};

const wp_strategy wp_backward_nhwc = {
    "nhwc",
    "sums a tile of the result in the UB, with one channel of a window per vector lane",
    BY_PASSES,
    .forms = {&form_nhwc},
    .can_run = nhwc_admits,
    .admits = nhwc_admits,
    .overrides = {"tile", "index_bits"}};
