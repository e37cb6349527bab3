// no_split, split_d, split_h and split_w: one size function, and four shapes of tile.
#include <limits.h>
#include <string.h>

#include "emulator/ops/pool/a2/planning.h"
#include "emulator/ops/pool/stand_ins.h"

// What a tile is, for messages.
static const char *tile_text(int cut) {
  static const char *const texts[] = {
      [WP_D] = "whole slices", [WP_H] = "whole rows of one slice", [WP_W] = "part of one row"};
  return cut == WP_UNCUT ? "whole planes" : texts[cut];
}

static int cut_axis_of(const wp_plan *plan) {
  if (plan->strategy == &wp_split_d) return WP_D;
  if (plan->strategy == &wp_split_h) return WP_H;
  return plan->strategy == &wp_split_w ? WP_W : WP_UNCUT;
}

static int64_t lanes_of(const wp_pool *pool) { return WP_BLOCK_BYTES / wp_a2_compute_bytes(pool); }

// Room to unfold a row's windows, and for their masks.
static void add_window_room(const wp_pool *pool, wp_sized_box *tile) {
  const int64_t lanes = lanes_of(pool);
  const int64_t taps = wp_volume(pool->geometry.kernel);
  const int64_t mask_bytes = wp_round_up(taps * lanes / CHAR_BIT, WP_BLOCK_BYTES);
  const int64_t mask_words = 2 * mask_bytes / WP_A2_WORD_BYTES;  // there are two
  wp_split_sizes *sizes = &tile->sizes;
  if (wp_disjoint_axes(&pool->geometry) < WP_AXES) {
    const int64_t columns = tile->extent[WP_W];
    const int64_t tree_words = columns * wp_max(wp_ceil_div(taps, 2) * lanes, mask_words);
    sizes->input_words = wp_max(sizes->input_words, taps * columns * lanes);
    if (tile->extent[WP_D] * tile->extent[WP_H] > 1) {
      sizes->input_words += tree_words;
    } else {
      sizes->scratch_words = wp_max(sizes->scratch_words, tree_words);
    }
  } else if (taps == 1) {
    sizes->scratch_words = wp_max(sizes->scratch_words, mask_words * wp_volume(tile->extent));
  }
  if (taps <= lanes) sizes->input_words += lanes * lanes;
}

static wp_sized_box size_tile(const wp_pool *pool, int cut, int64_t length) {
  const wp_window_geometry *geometry = &pool->geometry;
  const int64_t lanes = lanes_of(pool);
  wp_sized_box tile = {.bytes = INT64_MAX};
  for (int axis = 0; axis < WP_AXES; axis++) {
    if (axis > cut) {
      tile.extent[axis] = geometry->output[axis];
      tile.sizes.box[axis] = wp_max(wp_a2_span(geometry, axis, tile.extent[axis]),
                                    geometry->input[axis] + geometry->padding[axis]);
    } else {
      tile.extent[axis] = axis == cut ? length : 1;
      tile.sizes.box[axis] = wp_a2_span(geometry, axis, tile.extent[axis]);
    }
  }
  tile.stored = wp_split_stored(pool, tile.sizes.box, cut);
  if (tile.stored > WP_MAX_UB_BYTES * WP_TRANSPOSED_ROWS)
    return tile;  // which bounds the outputs and the taps too
  const int64_t outputs = wp_volume(tile.extent);
  wp_split_sizes *sizes = &tile.sizes;
  sizes->value_words = wp_round_up(outputs, WP_TRANSPOSED_ROWS) * lanes;
  wp_split_size_box(pool, tile.stored, lanes, sizes);
  add_window_room(pool, &tile);
  const int64_t number_words = wp_round_up(wp_volume(geometry->kernel), lanes) * lanes;
  const int64_t origin_words = WP_AXES * wp_round_up(outputs, lanes);
  tile.bytes = wp_split_bytes(sizes, number_words + origin_words);
  return tile;
}

static bool fits(const wp_plan *plan, int cut, int64_t length) {
  const int64_t bytes = size_tile(wp_pool_of(plan), cut, length).bytes;
  return cut == WP_UNCUT ? bytes < wp_a2_usable_bytes(plan) : bytes <= wp_a2_usable_bytes(plan);
}

// The vendor never tries the whole axis. 0 if nothing fits.
static int64_t planned_length(const wp_plan *plan, int cut) {
  const int64_t most = cut == WP_UNCUT ? 1 : wp_max(wp_pool_of(plan)->geometry.output[cut] - 1, 1);
  return wp_split_largest(plan, cut, most, fits);
}

static bool takes(const wp_plan *plan, int cut, wp_note *reason) {
  if (!wp_a2_is_dilated(plan, reason)) return false;
  const int64_t length = planned_length(plan, cut);
  const wp_sized_box tile = size_tile(wp_pool_of(plan), cut, wp_max(length, 1));
  if (tile.bytes == INT64_MAX)
    return wp_verdict(false, reason, "a tile of %s is far larger than the UB", tile_text(cut));
  return wp_verdict(length > 0, reason, "a tile of %s outputs needs %ld bytes of UB, and there are %ld",
                    wp_format_list(tile.extent, WP_AXES).text, tile.bytes, wp_a2_usable_bytes(plan));
}

static bool no_split_takes(const wp_plan *plan, wp_note *reason) { return takes(plan, WP_UNCUT, reason); }
static bool split_d_takes(const wp_plan *plan, wp_note *reason) { return takes(plan, WP_D, reason); }
static bool split_h_takes(const wp_plan *plan, wp_note *reason) { return takes(plan, WP_H, reason); }
static bool split_w_takes(const wp_plan *plan, wp_note *reason) { return takes(plan, WP_W, reason); }

static void fill_table(wp_split_tiling *tiling, int64_t planes, int64_t blocks) {
  const wp_tile_grid *grid = &tiling->layout.grid;
  const int64_t tiles = wp_tile_grid_items(grid);
  wp_share_table *table = &tiling->table;
  memset(table, 0, sizeof *table);
  if (tiling->layout.planes_per_core > 0) return;
  table->tiles_per_core = tiles / blocks;
  table->cores_with_one_more = tiles % blocks;
  int64_t next = 0;
  for (int core = 0; core < WP_A2_SHARE_ENTRIES && next < tiles; core++) {
    wp_tile first, last;
    wp_tile_at(grid, next, sizeof(float), &first);
    next += table->tiles_per_core + (core < table->cores_with_one_more ? 1 : 0);
    wp_tile_at(grid, next - 1, sizeof(float), &last);
    for (int axis = 0; axis < WP_AXES; axis++) {
      table->first_output[axis][core] = first.first[axis + 1];
      table->first_input[axis][core] = first.first[axis + 1] * grid->stride[axis];
    }
    table->first_plane[core] = first.first[0];
    table->planes[core] = wp_min(last.first[0] + tiling->layout.lanes, planes) - first.first[0];
  }
}

static void search_tile(const wp_plan *plan, int64_t tile[WP_TILE_AXES]) {
  const wp_pool *pool = wp_pool_of(plan);
  const int cut = cut_axis_of(plan);
  tile[0] = wp_min(lanes_of(pool), pool->planes);
  memcpy(tile + 1, size_tile(pool, cut, planned_length(plan, cut)).extent, WP_AXES * sizeof tile[0]);
}

static bool check_tile(const wp_plan *plan, const int64_t wanted[WP_TILE_AXES], const wp_sized_box *tile,
                       wp_error *error) {
  const wp_pool *pool = wp_pool_of(plan);
  const int cut = cut_axis_of(plan);
  const int64_t planes = wp_min(lanes_of(pool), pool->planes);
  if (wanted[0] != planes || memcmp(wanted + 1, tile->extent, sizeof tile->extent) != 0) {
    const int64_t example[WP_TILE_AXES] = {planes, tile->extent[WP_D], tile->extent[WP_H],
                                           tile->extent[WP_W]};
    return wp_illegal(error, "range", "override.tile is %s; a tile of %s is %s in %ld planes, such as %s",
                      wp_format_list(wanted, WP_TILE_AXES).text, plan->strategy->name, tile_text(cut), planes,
                      wp_format_list(example, WP_TILE_AXES).text);
  }
  if (tile->bytes <= wp_a2_usable_bytes(plan)) return true;
  return wp_illegal(error, "ub_capacity",
                    "override.tile is %s, which needs more than the %ld bytes of UB that there are; at most "
                    "%ld outputs fit on the axis that it cuts",
                    wp_format_list(wanted, WP_TILE_AXES).text, wp_a2_usable_bytes(plan),
                    planned_length(plan, cut));
}

static bool tile_job(wp_plan *plan, wp_error *error) {
  const wp_pool *pool = wp_pool_of(plan);
  const int cut = cut_axis_of(plan);
  int64_t wanted[WP_TILE_AXES];
  if (!wp_tile_choose(plan, search_tile, wanted, error)) return false;
  const wp_sized_box tile = size_tile(pool, cut, cut == WP_UNCUT ? 1 : wanted[cut + 1]);
  if (!check_tile(plan, wanted, &tile, error)) return false;
  wp_split_layout *layout = wp_split_begin(plan, cut, lanes_of(pool), tile.extent);
  layout->sizes = tile.sizes;
  layout->stored = tile.stored;
  memcpy(layout->piece, pool->geometry.kernel, sizeof layout->piece);
  fill_table((wp_split_tiling *)plan->tiling, pool->planes, plan->block_dim);
  return true;
}

// The tiling data has no tile, so the box must be that of some tile.
static bool adopt(wp_plan *plan) {
  const wp_pool *pool = wp_pool_of(plan);
  const wp_window_geometry *geometry = &pool->geometry;
  const int cut = cut_axis_of(plan);
  wp_split_layout *layout = wp_split_layout_of(plan);
  const int64_t *box = layout->sizes.box;
  const int64_t length =
      cut == WP_UNCUT ? 1 : (box[cut] - wp_window_reach(geometry, cut)) / geometry->stride[cut] + 1;
  if (length < 1 || length > WP_MAX_UB_BYTES) return false;
  const wp_sized_box tile = size_tile(pool, cut, length);
  if (memcmp(box, tile.sizes.box, sizeof tile.sizes.box) != 0) return false;
  layout->stored = tile.stored;
  layout->grid = wp_tile_grid_for(
      pool, (int64_t[]){layout->lanes, tile.extent[WP_D], tile.extent[WP_H], tile.extent[WP_W]},
      plan->block_dim);
  return wp_split_can_launch(plan);
}

// no_split divides tap numbers by multiplying with a float32 reciprocal, and has no guard against rounding.
static void flag_rounding(wp_plan *plan, const int64_t kernel[WP_AXES]) {
  const int64_t divisors[] = {kernel[WP_W], kernel[WP_H] * kernel[WP_W]};
  for (int i = 0; i < WP_COUNT(divisors); i++) {
    const float reciprocal = 1.0F / (float)divisors[i];
    for (int64_t quotient = 1; quotient * divisors[i] < wp_volume(kernel); quotient++) {
      const float product = (float)(quotient * divisors[i]) * reciprocal;
      if (product >= (float)quotient) continue;
      wp_plan_flag(plan, WP_HAZARD_INDEX_ROUNDING,
                   "in float32, tap number %ld over %ld falls short of %ld, so the vendor's kernel gives "
                   "that tap a wrong index",
                   quotient * divisors[i], divisors[i], quotient);
      return;
    }
  }
}

static void flag_short_tile(wp_plan *plan, const wp_split_layout *layout, int axis) {
  const int64_t length = layout->grid.cuts[axis + 1].inner;
  const int64_t outputs = layout->geometry.output[axis];
  if (outputs % length == 0) return;
  if (axis == WP_D) {
    wp_plan_flag(plan, WP_HAZARD_BOX_OVERREAD,
                 "tiles of %ld slices leave a short one of %ld, for which the vendor's kernel loads as many "
                 "slices as for the one before",
                 length, outputs % length);
  }
  if (wp_round_down(outputs, length) * layout->geometry.stride[axis] < layout->geometry.padding[axis]) {
    wp_plan_flag(
        plan, WP_HAZARD_ADDRESS_WRAP,
        "the short tile on axis %c starts in the front padding, and its address wraps in the vendor's kernel",
        wp_axis_letter(axis));
  }
}

static void review_table(wp_plan *plan, const wp_split_layout *layout) {
  for (int field = 0; field < plan->tiling_fields.count; field++) {
    if (plan->form->placed[field].offset >= offsetof(wp_split_tiling, table))
      wp_plan_mark_unread(plan, plan->form->placed[field].name,
                          "the share table serves only jobs without dilation");
  }
  const int64_t entries = wp_min(wp_tile_grid_items(&layout->grid), plan->block_dim);
  if (layout->planes_per_core == 0 && entries > WP_A2_SHARE_ENTRIES) {
    wp_plan_flag(plan, WP_HAZARD_SLOT_OVERRUN,
                 "the vendor's planner writes the shares of %ld cores into arrays of %d", entries,
                 WP_A2_SHARE_ENTRIES);
  }
}

static void review(wp_plan *plan) {
  const wp_split_layout *layout = wp_split_layout_of(plan);
  wp_split_review(plan);
  if (layout->cut_axis == WP_UNCUT) {
    flag_rounding(plan, layout->geometry.kernel);
    return;
  }
  review_table(plan, layout);
  if (layout->cut_axis != WP_H) flag_short_tile(plan, layout, layout->cut_axis);
}

static void describe_space(const wp_plan *plan, wp_space *space) {
  const int cut = cut_axis_of(plan);
  int64_t tile[WP_TILE_AXES];
  search_tile(plan, tile);
  for (int axis = 0; axis < WP_TILE_AXES; axis++) {
    wp_knob *knob = wp_space_add_element(space, offsetof(wp_override, tile), axis);
    wp_knob_add(knob, tile[axis]);
    if (axis == cut + 1) wp_knob_add_divisions(knob, wp_pool_of(plan)->geometry.output[cut], tile[axis]);
  }
}

#define SPLIT(form, takes_job)                                                                   \
  .units = WP_UNIT_UB_VECTOR, .forms = {&(form)}, .can_run = (takes_job), .admits = (takes_job), \
  .tile = tile_job, .adopt = adopt, .review = review, .kernel = &wp_split_kernel,                \
  .stand_in = wp_tiles_stand_in
#define TUNABLE .overrides = {"tile"}, .describe_space = describe_space

const wp_strategy wp_no_split = {
    "no_split", "910B, dilated: a block is one position in a group of planes, which are pooled whole", 100000,
    SPLIT(wp_no_split_form, no_split_takes)};
const wp_strategy wp_split_d = {"split_d", "910B, dilated: as no_split, in tiles of slices", 110000,
                                SPLIT(wp_split_d_form, split_d_takes), TUNABLE};
const wp_strategy wp_split_h = {"split_h", "910B, dilated: as no_split, in tiles of rows", 111000,
                                SPLIT(wp_split_h_form, split_h_takes), TUNABLE};
const wp_strategy wp_split_w = {"split_w", "910B, dilated: as no_split, in parts of a row", 111100,
                                SPLIT(wp_split_w_form, split_w_takes), TUNABLE};
