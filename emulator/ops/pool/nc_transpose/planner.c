#include "emulator/ops/pool/nc_transpose/nc_transpose.h"
#include "emulator/ops/pool/stand_ins.h"

enum { KEY = 500001 };

static const char *const fields[] = {WP_TILE_GRID_FIELDS("nc"), "inputBufferSize",  "transBufferSize",
                                     "maxValueBufferSize",      "argmaxBufferSize", "isPad",
                                     "deltaIndexBufferSize",    "castBufferSize"};
_Static_assert(WP_COUNT(fields) * sizeof(int64_t) == sizeof(wp_nc_transpose_tiling), "one name per field");

static const wp_log_alias aliases[] = {
    {"dOut", {"dOutputInner", "dOutputTail", "dOutputOuter"}},
    {"hOut", {"hOutputInner", "hOutputTail", "hOutputOuter"}},
    {"wOut", {"wOutputInner", "wOutputTail", "wOutputOuter"}},
    {"usedCore", {"usedCoreNum"}},
    {"normalProc", {"normalCoreProcessNum"}},
    {"tailProc", {"tailCoreProcessNum"}},
    {"input", {"inputBufferSize"}},
    {"trans", {"transBufferSize"}},
    {"max", {"maxValueBufferSize"}},
    {"argmax", {"argmaxBufferSize"}},
    {"index", {"deltaIndexBufferSize"}},
    {0},
};

static const char *const unlogged[] = {WP_TILE_GEOMETRY_FIELDS, NULL};

static const wp_tiling_form form = {
    WP_NAMED(fields),
    WP_CHOICES(wp_nc_transpose_tiling, grid.cuts, cast_bytes),
    .log = {.marks = {"NcTranspose tiling:"},
            .aliases = aliases,
            .unlogged = unlogged,
            .derived = {"castBufferSize",
                        {"dOutputInner", "hOutputInner", "wOutputInner"},
                        WP_TRANSPOSE_EDGE,
                        sizeof(int64_t)},
            .cuts = {WP_LOGGED_AXIS("nc"), WP_LOGGED_AXIS("dOutput"), WP_LOGGED_AXIS("hOutput"),
                     WP_LOGGED_AXIS("wOutput")},
            .ub_bytes = "availableUb"},
};

static int64_t lanes_of(const wp_pool *pool) { return WP_REGISTER_BYTES / pool->value_bytes; }

// The buffers are sized for a whole register of planes, however many the tile has. Returns their sum, which
// saturates.
static int64_t size_buffers(const wp_pool *pool, const int64_t tile[WP_TILE_AXES],
                            wp_nc_transpose_tiling *sizes) {
  int64_t results = wp_round_up(wp_volume(tile + 1), WP_TRANSPOSE_EDGE);
  sizes->input_bytes = wp_mul_sat(wp_tile_box_values(pool, tile), WP_REGISTER_BYTES);
  sizes->value_bytes = wp_mul_sat(results, WP_REGISTER_BYTES);
  sizes->index_bytes = wp_mul_sat(results, lanes_of(pool) * pool->index_bytes);
  sizes->transposed_bytes = wp_max(sizes->input_bytes, wp_add_sat(sizes->value_bytes, sizes->index_bytes));
  sizes->delta_bytes = wp_mul_sat(wp_volume(pool->geometry.kernel), WP_REGISTER_BYTES);
  sizes->cast_bytes = pool->index_bytes == 8 ? 8 * results : 0;
  const int64_t each[] = {sizes->input_bytes, sizes->transposed_bytes, sizes->value_bytes,
                          sizes->index_bytes, sizes->delta_bytes,      sizes->cast_bytes};
  int64_t total = 0;
  for (int i = 0; i < WP_COUNT(each); i++) total = wp_add_sat(total, each[i]);
  return total;
}

static int64_t footprint(const wp_pool *pool, const int64_t tile[WP_TILE_AXES]) {
  wp_nc_transpose_tiling sizes;
  return size_buffers(pool, tile, &sizes);
}

static bool fits(const wp_plan *plan, const int64_t tile[WP_TILE_AXES]) {
  return footprint(wp_pool_of(plan), tile) <= plan->device.ub_bytes;
}

static bool can_run(const wp_plan *plan, wp_note *reason) {
  const wp_pool *pool = wp_pool_of(plan);
  const wp_window_geometry *geometry = &pool->geometry;
  if (!wp_pool_is_dense(plan, reason)) return false;
  int64_t last_tap[WP_AXES];
  for (int axis = 0; axis < WP_AXES; axis++) {
    if (wp_leaves_input(geometry, axis)) {
      return wp_verdict(false, reason, "a window leaves the input on axis %c, and it cannot pad",
                        wp_axis_letter(axis));
    }
    last_tap[axis] = geometry->kernel[axis] - 1;
  }
  if (pool->plane > INT32_MAX)
    return wp_verdict(false, reason, "a plane has %ld elements, and its indices have 32 bits", pool->plane);
  int64_t delta = (int64_t)wp_plane_index(geometry->input, last_tap);
  if (pool->value_bytes == 2 && delta > INT16_MAX) {
    return wp_verdict(false, reason,
                      "a window's taps lie up to %ld apart in the plane, and 16-bit lanes reach %d", delta,
                      INT16_MAX);
  }
  return fits(plan, wp_one_output) ||
         wp_verdict(false, reason, "a tile of one output needs %ld bytes of UB, and ub_bytes is %ld",
                    footprint(pool, wp_one_output), plan->device.ub_bytes);
}

static bool admits(const wp_plan *plan, wp_note *reason) {
  const wp_pool *pool = wp_pool_of(plan);
  const wp_rules *rules = &pool->rules;
  if (wp_tile_needs_padding(pool))
    return wp_verdict(false, reason, "with ceil_mode, the windows end short of the input");
  int64_t taps = wp_volume(pool->geometry.kernel);
  int64_t outputs = wp_volume(pool->geometry.output);
  return wp_verdict(taps <= rules->transpose_max_taps.value &&
                        pool->planes >= rules->transpose_min_planes.value &&
                        outputs >= rules->transpose_min_outputs.value,
                    reason,
                    "a window has %ld taps (at most %ld), and there are %ld planes (at least %ld) of %ld "
                    "outputs (at least %ld)",
                    taps, rules->transpose_max_taps.value, pool->planes, rules->transpose_min_planes.value,
                    outputs, rules->transpose_min_outputs.value);
}

static bool fits_and_spreads(const wp_plan *plan, const int64_t tile[WP_TILE_AXES]) {
  return fits(plan, tile) && wp_tile_count(wp_pool_of(plan), tile) >= plan->device.cores;
}

static void search_tile(const wp_plan *plan, int64_t tile[WP_TILE_AXES]) {
  wp_tile_whole(wp_pool_of(plan), tile);
  tile[0] = lanes_of(wp_pool_of(plan));
  if (fits(plan, tile)) return;
  wp_tile_shrink(plan, tile, 1, fits_and_spreads);
  for (int axis = 2; axis < WP_TILE_AXES && !fits(plan, tile); axis++) wp_tile_shrink(plan, tile, axis, fits);
}

static int64_t explain(const wp_plan *plan, const int64_t tile[WP_TILE_AXES], wp_note *why) {
  wp_nc_transpose_tiling sizes;
  const int64_t needed = size_buffers(wp_pool_of(plan), tile, &sizes);
  why->name = "ub_capacity";
  wp_note_set(
      why,
      "needs %ld bytes of UB (%ld input, %ld transposed, %ld values, %ld indices, %ld deltas, %ld cast), "
      "and ub_bytes is %ld",
      needed, sizes.input_bytes, sizes.transposed_bytes, sizes.value_bytes, sizes.index_bytes,
      sizes.delta_bytes, sizes.cast_bytes, plan->device.ub_bytes);
  return needed;
}

static bool tile_job(wp_plan *plan, wp_error *error) {
  static const wp_tiler tiler = {search_tile, fits, explain, lanes_of, "a register"};
  int64_t tile[WP_TILE_AXES];
  if (!wp_tile_plan(plan, &tiler, tile, error)) return false;
  wp_nc_transpose_tiling *tiling = (wp_nc_transpose_tiling *)plan->tiling;
  size_buffers(wp_pool_of(plan), tile, tiling);
  tiling->padded = false;
  plan->tiling_key = KEY;
  return true;
}

// Whether some core takes another tile after one of a single plane. Such tiles are the last, unless all are.
static bool follows_single_plane(const wp_tile_grid *grid) {
  const int64_t tiles = wp_tile_grid_items(grid);
  int64_t single = grid->cuts[0].tail == 1 ? tiles / grid->cuts[0].outer : 0;
  if (grid->cuts[0].inner == 1) single = tiles;
  if (grid->shares.in_last_block > 1) return single > 1;
  return grid->shares.blocks > 1 && grid->shares.per_block > 1 && single > 2;
}

static void review(wp_plan *plan) {
  wp_tile_flag_idle_cores(plan);
  wp_tile_flag_scattering(plan, 1);
  if (wp_pool_of(plan)->index_bytes == 8 && follows_single_plane(wp_tile_grid_of(plan))) {
    wp_plan_flag(plan, WP_HAZARD_MISSING_WAIT,
                 "tiles of one plane with int64 indices follow each other on a core; the vendor's kernel may "
                 "overwrite one's values before they are stored");
  }
}

static void describe_space(const wp_plan *plan, wp_space *space) {
  wp_tile_describe_space(plan, lanes_of(wp_pool_of(plan)), 1, space);
}

static void describe_wider_space(const wp_plan *plan, wp_space *space) {
  wp_tile_describe_space(plan, lanes_of(wp_pool_of(plan)), WP_TILE_AXES, space);
}

const wp_strategy wp_nc_transpose = {
    .name = "nc_transpose",
    .summary = "transposes tiles so that each vector lane is one plane; for many small planes",
    .units = WP_UNIT_VECTOR_REGISTERS,
    .forms = {&form},
    .can_run = can_run,
    .admits = admits,
    .tile = tile_job,
    .adopt = wp_tile_grid_adopt,
    .review = review,
    .overrides = {"tile"},
    .describe_space = describe_space,
    .describe_wider_space = describe_wider_space,
    .kernel = &wp_nc_transpose_kernel,
    .stand_in = wp_tiles_stand_in,
};
