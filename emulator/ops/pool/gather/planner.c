#include <string.h>

#include "emulator/ops/pool/gather/gather.h"
#include "emulator/ops/pool/stand_ins.h"

enum {
  KEY_PADDED = 1,
  KEY_16_BITS = 10,
  KEY_64_BITS = 20,
  SPARE_BYTES = 2048,  // the vendor budgets them, and its kernel leaves them unused
};

static const char *const fields[] = {WP_TILE_GRID_FIELDS("highAxis"),
                                     "inputBufferSize",
                                     "maxValueBufferSize",
                                     "argmaxBufferSize",
                                     "isPad",
                                     "dDilation",
                                     "hDilation",
                                     "wDilation"};
_Static_assert(WP_COUNT(fields) * sizeof(int64_t) == sizeof(wp_gather_tiling), "one name per field");

static const char *const dilations[] = {"dDilation", "hDilation", "wDilation", NULL};

static const wp_tiling_form form = {
    WP_NAMED(fields),
    WP_CHOICES(wp_gather_tiling, grid.cuts, padded),
    .ones = dilations,
    .log = {.marks = {"3DWithArgmaxV2GatherBaseInfo", "dOutputInner"},
            .cuts = {WP_LOGGED_CUT("highAxisTotal", "highAxis")},
            WP_LOGGED_TYPES,
            .cores = "totalCoreNum",
            .ub_bytes = "availableUb"},
};

#define FIELD(name, member) WP_FIELD(wp_gather_tiling, name, member)

static const wp_placed_field fields2d[] = {
    WP_GRID_WINDOW(WP_H),
    FIELD("padLeft", grid.pad_left),
    FIELD("padTop", grid.pad_top),
    WP_GRID_CUT("highAxis", 0),
    WP_GRID_CUT("hOutput", 2),
    WP_GRID_CUT("wOutput", 3),
    WP_GRID_SHARES,
    FIELD("inputBufferSize", input_bytes),
    FIELD("maxValueBufferSize", value_bytes),
    FIELD("argmaxBufferSize", index_bytes),
    FIELD("isPad", padded),
    WP_HW_FIELDS(wp_gather_tiling, "hDilation", "wDilation", dilation),
};

// Its second line has the same heading as nhwc's.
static const wp_tiling_form form2d = {
    WP_PLACED(fields2d),
    WP_CHOICES(wp_gather_tiling, grid.cuts, padded),
    .log = {.marks = {"WithArgmaxV3GatherBaseInfo", "highAxisInner"},
            .unless = "dOutputInner",
            .unlogged = dilations + 1,
            .cuts = {WP_LOGGED_CUT("nInput", "highAxis")},
            WP_LOGGED_TYPES,
            .cores = "totalCoreNum",
            .ub_bytes = "availableUb"},
};

// Sizes saturate, since the search also tries tiles far beyond any UB.
typedef struct {
  int64_t input, values, indices;
  int64_t total;
} buffer_sizes;

static int64_t buffer_sets(const wp_plan *plan) {
  return wp_number_or(plan->job.override.double_buffer, true) ? 2 : 1;
}

// A padded box is staged in one more.
static int64_t input_buffers(const wp_pool *pool, int64_t sets) {
  return wp_tile_needs_padding(pool) ? sets + 1 : sets;
}

static buffer_sizes size_buffers(const wp_pool *pool, const int64_t tile[WP_TILE_AXES], int64_t sets) {
  int64_t results = tile[0] * tile[1] * tile[2] * wp_round_up(tile[3], WP_BLOCK_BYTES / pool->value_bytes);
  buffer_sizes sizes = {
      .input = wp_mul_sat(wp_tile_box_values(pool, tile), tile[0] * pool->value_bytes),
      .values = results * pool->value_bytes,
      .indices = results * pool->index_bytes,
  };
  sizes.total =
      wp_add_sat(wp_mul_sat(sizes.input, input_buffers(pool, sets)), sets * (sizes.values + sizes.indices));
  return sizes;
}

// 2-byte values are gathered by 16-bit offsets, which are signed where lanes go by value.
static int64_t offset_limit(const wp_pool *pool) {
  if (pool->value_bytes == 4) return INT32_MAX;
  return pool->traits.lanes_by_value ? INT16_MAX : UINT16_MAX + 1;
}

static int64_t box_rows(const wp_pool *pool, const int64_t tile[WP_TILE_AXES]) {
  const wp_window_geometry *geometry = &pool->geometry;
  return wp_min(wp_span(tile[2], geometry->stride[WP_H], geometry->kernel[WP_H]), geometry->input[WP_H]);
}

// Everything that the kernel needs of a tile: planning, overrides and tuning all go by this.
typedef enum { LEGAL, UB_CAPACITY, OFFSET_RANGE, DMA_ROWS } broken_rule;

static broken_rule judge(const wp_plan *plan, const int64_t tile[WP_TILE_AXES], int64_t spare_bytes) {
  const wp_pool *pool = wp_pool_of(plan);
  buffer_sizes sizes = size_buffers(pool, tile, buffer_sets(plan));
  if (sizes.total > plan->device.ub_bytes - spare_bytes) return UB_CAPACITY;
  if (sizes.input / pool->value_bytes > offset_limit(pool)) return OFFSET_RANGE;
  return box_rows(pool, tile) > WP_DMA_MAX_ROWS ? DMA_ROWS : LEGAL;
}

static bool is_legal(const wp_plan *plan, const int64_t tile[WP_TILE_AXES]) {
  return judge(plan, tile, 0) == LEGAL;
}

static int64_t explain(const wp_plan *plan, const int64_t tile[WP_TILE_AXES], wp_note *why) {
  const wp_pool *pool = wp_pool_of(plan);
  int64_t sets = buffer_sets(plan);
  buffer_sizes sizes = size_buffers(pool, tile, sets);
  switch (judge(plan, tile, 0)) {
    case UB_CAPACITY:
      why->name = "ub_capacity";
      wp_note_set(
          why,
          "needs %ld bytes of UB (%ld x %ld input, %ld x %ld values, %ld x %ld indices), and ub_bytes is %ld",
          sizes.total, input_buffers(pool, sets), sizes.input, sets, sizes.values, sets, sizes.indices,
          plan->device.ub_bytes);
      break;
    case OFFSET_RANGE:
      why->name = "offset_range";
      wp_note_set(why, "has an input box of %ld values, and 16-bit gather offsets reach %ld",
                  sizes.input / pool->value_bytes, offset_limit(pool));
      break;
    default:
      why->name = "dma_rows";
      wp_note_set(why, "loads %ld rows at once, and a DMA takes %d", box_rows(pool, tile), WP_DMA_MAX_ROWS);
  }
  return sizes.total;
}

static bool can_run(const wp_plan *plan, wp_note *reason) {
  if (!wp_pool_is_dense(plan, reason)) return false;
  if (is_legal(plan, wp_one_output)) return true;
  wp_note why;
  explain(plan, wp_one_output, &why);
  return wp_verdict(false, reason, "a tile of one output %s", why.text);
}

// Strides beyond the kernel fill the box with values that no window reads. The 2-D planner ignores that.
static int64_t ub_divisor(const wp_pool *pool) {
  int64_t divisor = pool->rules.gather_ub_divisor.value;
  if (pool->traits.is_flat) return divisor;
  for (int axis = 0; axis < WP_AXES; axis++) {
    const int64_t stride = pool->geometry.stride[axis], kernel = pool->geometry.kernel[axis];
    const int64_t waste = pool->traits.rounds_strides_up ? wp_ceil_div(stride, kernel) : stride / kernel;
    if (pool->geometry.output[axis] > 1 && waste > 1) divisor = wp_mul_sat(divisor, waste);
  }
  return divisor;
}

static bool admits(const wp_plan *plan, wp_note *reason) {
  const wp_pool *pool = wp_pool_of(plan);
  if (pool->rules.gather_shape_rules.value && !wp_gather_takes_shape(pool, reason)) return false;
  int64_t row_bytes = pool->geometry.kernel[WP_W] * pool->value_bytes;
  if (row_bytes >= pool->rules.gather_row_bytes.value) {
    return wp_verdict(false, reason, "a window row has %ld bytes, not below %ld", row_bytes,
                      pool->rules.gather_row_bytes.value);
  }
  const int64_t divisor = ub_divisor(pool);
  int64_t needed = wp_add_sat(size_buffers(pool, wp_one_output, 2).total, SPARE_BYTES);
  int64_t allowed = plan->device.ub_bytes / divisor;
  if (needed > allowed) {
    return wp_verdict(false, reason, "a tile of one output needs %ld bytes of UB, over ub_bytes / %ld = %ld",
                      needed, divisor, allowed);
  }
  return wp_verdict(true, reason,
                    "a window row has %ld bytes, below %ld, and a tile of one output needs %ld bytes of UB, "
                    "within ub_bytes / %ld = %ld",
                    row_bytes, pool->rules.gather_row_bytes.value, needed, divisor, allowed);
}

static int64_t tile_target(const wp_plan *plan) {
  const wp_pool *pool = wp_pool_of(plan);
  if (pool->rules.gather_tile_target.value) return pool->rules.gather_tile_target.value;
  return pool->traits.is_flat && pool->value_bytes == 4 ? wp_max(plan->device.cores / 2, 1)
                                                        : plan->device.cores;
}

static bool is_good(const wp_plan *plan, const int64_t tile[WP_TILE_AXES]) {
  const wp_pool *pool = wp_pool_of(plan);
  return judge(plan, tile, SPARE_BYTES) == LEGAL && wp_tile_count(pool, tile) >= tile_target(plan);
}

static void search_tile(const wp_plan *plan, int64_t tile[WP_TILE_AXES]) {
  wp_tile_search(plan, tile_target(plan), WP_TILE_AXES, is_good, tile);
}

// Of the tiles along a row, the first or the last loads the fewest columns.
static int64_t widest_gap(const wp_pool *pool, const wp_tile_grid *grid) {
  const int64_t ends[] = {0, grid->cuts[WP_AXES].outer - 1};
  int64_t widest = 0;
  for (int i = 0; i < WP_COUNT(ends); i++) {
    wp_tile tile;
    wp_tile_at(grid, ends[i], pool->value_bytes, &tile);
    wp_dma load = wp_tile_load(grid, &tile, pool->value_bytes, (wp_ub_buffer){0});
    widest = wp_max(widest, load.loops[0].global_stride - load.row_bytes);
  }
  return widest;
}

static void review(wp_plan *plan) {
  const wp_pool *pool = wp_pool_of(plan);
  const wp_tile_grid *grid = wp_tile_grid_of(plan);
  const int64_t tallest[WP_TILE_AXES] = {1, 1, wp_max(grid->cuts[2].inner, grid->cuts[2].tail), 1};
  const int64_t gap = widest_gap(pool, grid);
  if (box_rows(pool, tallest) > 1 && gap > UINT32_MAX) {
    wp_plan_flag(
        plan, WP_HAZARD_DMA_GAP_WRAP,
        "the gap between loaded rows is %ld bytes; the vendor's kernel narrows it to 32 bits and loads the "
        "wrong rows",
        gap);
  }
  wp_tile_flag_idle_cores(plan);
  wp_tile_flag_scattering(plan, 0);
  if (!plan->double_buffer.value) plan->kernel_changes |= WP_CHANGE_BUFFERS;
}

static void choose_index_bits(wp_plan *plan) {
  const wp_pool *pool = wp_pool_of(plan);
  plan->index_bits = 32;
  if (pool->plane > INT32_MAX) {
    plan->index_bits = 64;
    plan->tiling_key += KEY_64_BITS;
  } else if (pool->value_bytes == 2 && pool->plane <= INT16_MAX) {
    plan->index_bits = 16;
    plan->tiling_key += KEY_16_BITS;
  }
}

static bool tile_job(wp_plan *plan, wp_error *error) {
  static const wp_tiler tiler = {search_tile, is_legal, explain};
  const wp_pool *pool = wp_pool_of(plan);
  int64_t tile[WP_TILE_AXES];
  if (!wp_tile_plan(plan, &tiler, tile, error)) return false;
  const buffer_sizes sizes = size_buffers(pool, tile, buffer_sets(plan));
  wp_gather_tiling *tiling = (wp_gather_tiling *)plan->tiling;
  *tiling =
      (wp_gather_tiling){tiling->grid, sizes.input, sizes.values, sizes.indices, wp_tile_needs_padding(pool)};
  memcpy(tiling->dilation, pool->geometry.dilation, sizeof tiling->dilation);
  plan->tiling_key = plan->strategy->key + (tiling->padded ? KEY_PADDED : 0);
  if (pool->traits.lanes_by_value) choose_index_bits(plan);
  plan->double_buffer = (wp_number){true, buffer_sets(plan) == 2};
  return true;
}

static void describe_wider_space(const wp_plan *plan, wp_space *space) {
  wp_tile_describe_any(plan, space);
  wp_space_add_switch(space, offsetof(wp_override, double_buffer));
}

#define GATHER                                                                                    \
  .name = "gather",                                                                               \
  .summary = "stages tiles in the UB and gathers one output per vector lane; for narrow windows", \
  .units = WP_UNIT_VECTOR_REGISTERS, .can_run = can_run, .admits = admits, .tile = tile_job,      \
  .adopt = wp_tile_grid_adopt, .review = review, .overrides = {"tile", "double_buffer"},          \
  .describe_space = wp_tile_describe_contiguous, .describe_wider_space = describe_wider_space,    \
  .kernel = &wp_gather_kernel, .stand_in = wp_tiles_stand_in

const wp_strategy wp_gather = {GATHER, .key = 400001, .forms = {&form}};
const wp_strategy wp_gather2d = {GATHER, .key = 300001, .forms = {&form2d}};
