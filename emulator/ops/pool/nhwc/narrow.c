// A register holds the channels of several outputs. Each lane gathers its taps, and keeps the winner's row
// and column, so that no division is needed to form an index.
#include "emulator/ops/pool/gather/scan.h"
#include "emulator/ops/pool/nhwc/scan.h"
#include "emulator/ops/pool/sequences.h"

void wp_fill_borders(wp_core *core, const wp_pixel_scan *scan) {
  const wp_tile *tile = &scan->tile;
  const wp_vmask all = wp_vmask_of(core, scan->dtype, WP_REGISTER_BYTES);
  int64_t before[WP_NHWC_C], after[WP_NHWC_C];  // in values: where the input starts and ends
  for (int axis = 0; axis < WP_NHWC_C; axis++) {
    before[axis] = wp_clamp(-tile->corner[axis], 0, tile->span[axis]) * tile->pitch[axis + 1];
    after[axis] =
        wp_clamp(scan->grid->input[axis] - tile->corner[axis], 0, tile->span[axis]) * tile->pitch[axis + 1];
  }
  const int64_t rows = (after[WP_NHWC_H] - before[WP_NHWC_H]) / tile->pitch[1];
  wp_vreg lowest;
  wp_vfunction(core, "fill_borders");
  wp_vfill(all, &lowest, wp_lowest_bits(scan->dtype));
  for (wp_turns image = wp_alike(core, tile->extent[0]); wp_next(&image);) {
    const int64_t start = image.turn * tile->pitch[0];
    wp_fill_run(all, scan->box, (wp_range){start, before[WP_NHWC_H]}, &lowest);
    for (wp_turns row = wp_alike(core, rows); wp_next(&row);) {
      const int64_t left = start + before[WP_NHWC_H] + row.turn * tile->pitch[1];
      wp_fill_run(all, scan->box, (wp_range){left, before[WP_NHWC_W]}, &lowest);
      wp_fill_run(all, scan->box, (wp_range){left + after[WP_NHWC_W], tile->pitch[1] - after[WP_NHWC_W]},
                  &lowest);
    }
    wp_fill_run(all, scan->box, (wp_range){start + after[WP_NHWC_H], tile->pitch[0] - after[WP_NHWC_H]},
                &lowest);
  }
}

// Each lane's distance from the first lane's output: in the box, among the results, and in rows and columns
// of the input.
typedef struct {
  wp_vreg in_box, in_results;
  wp_vreg along[WP_NHWC_C];
} lane_places;

static void add_steps(wp_vmask mask, wp_vreg *sum, const wp_vreg *coordinate, int64_t step) {
  wp_vreg distance;
  wp_vmultiply_scalar(mask, &distance, coordinate, step);
  wp_vadd(mask, sum, sum, &distance);
}

static void place_lanes(wp_vmask mask, lane_places *places, const wp_pixel_scan *scan,
                        const wp_lane_pattern *pattern) {
  const wp_vmask wide = wp_vmask_as(mask, scan->index_type);
  wp_vreg divisor, rest, coordinate, spare;
  wp_vramp(mask, &rest, 0);
  wp_vfill(mask, &places->in_box, 0);
  wp_vfill(mask, &places->in_results, 0);
  for (int axis = 0; axis < pattern->axis - 1; axis++) wp_vfill(wide, &places->along[axis], 0);
  int64_t inner = pattern->inner;
  for (int axis = pattern->axis; axis < WP_AXES; axis++) {
    wp_vfill(mask, &divisor, inner);
    inner /= scan->tile.extent[axis + 1];
    wp_split_number(mask, &coordinate, &rest, &divisor);
    add_steps(mask, &places->in_box, &coordinate, wp_window_step(scan->grid, &scan->tile, axis));
    add_steps(mask, &places->in_results, &coordinate, wp_result_step(&scan->tile, axis));
    if (axis == 0) continue;
    wp_vmultiply_scalar(wide, &places->along[axis - 1], wp_widened(wide, &spare, mask.type, &coordinate, 0),
                        scan->grid->stride[axis - 1]);
  }
  wp_vadd(mask, &places->in_box, &places->in_box, &rest);
  wp_vadd(mask, &places->in_results, &places->in_results, &rest);
}

typedef struct {
  wp_vmask values, offsets, indices;
  wp_vreg best, row, column;
} winners;

// `first` is the first lane's output in the tile.
static void scan_windows(winners *won, const wp_pixel_scan *scan, const lane_places *places,
                         const int64_t first[WP_TILE_AXES]) {
  const wp_tile *tile = &scan->tile;
  const int64_t top = tile->corner[WP_NHWC_H] + first[1] * scan->grid->stride[WP_NHWC_H];
  const int64_t left = tile->corner[WP_NHWC_W] + first[2] * scan->grid->stride[WP_NHWC_W];
  int64_t base = 0;
  for (int axis = 0; axis < WP_TILE_AXES; axis++)
    base += first[axis] * wp_window_step(scan->grid, tile, axis);
  wp_vreg at, tap, row, column;
  wp_vflags wins, spread;
  wp_vfill(won->values, &won->best, wp_lowest_bits(scan->dtype));
  wp_vadd_scalar(won->indices, &won->row, &places->along[WP_NHWC_H], top);
  wp_vadd_scalar(won->indices, &won->column, &places->along[WP_NHWC_W], left);
  for (wp_turns h = wp_alike(won->values.core, scan->grid->kernel[WP_NHWC_H]); wp_next(&h);) {
    wp_vadd_scalar(won->indices, &row, &places->along[WP_NHWC_H], top + h.turn);
    for (wp_turns w = wp_alike(won->values.core, scan->grid->kernel[WP_NHWC_W]); wp_next(&w);) {
      wp_vadd_scalar(won->indices, &column, &places->along[WP_NHWC_W], left + w.turn);
      wp_vadd_scalar(won->offsets, &at, &places->in_box,
                     base + h.turn * tile->pitch[1] + w.turn * tile->pitch[2]);
      wp_gather_values(won->values, &tap, scan->box, won->offsets, &at);
      wp_compare_tap(won->values, &wins, &tap, &won->best);
      const wp_vflags *taken = wp_vflags_widen(won->indices, &spread, won->values, &wins);
      wp_vselect(won->indices, &won->row, taken, &row, &won->row);
      wp_vselect(won->indices, &won->column, taken, &column, &won->column);
      wp_vmax_keeping(won->values, &won->best, &won->best, &tap);
    }
  }
}

static void scatter_winners(winners *won, const wp_pixel_scan *scan, const lane_places *places,
                            const int64_t first[WP_TILE_AXES]) {
  int64_t result = 0;
  for (int axis = 0; axis < WP_TILE_AXES; axis++) result += first[axis] * wp_result_step(&scan->tile, axis);
  wp_vreg indices, at, narrowed;
  if (scan->padded) {
    wp_leave_padding(won->indices, &won->row);
    wp_leave_padding(won->indices, &won->column);
  }
  wp_vmultiply_scalar(won->indices, &indices, &won->row, scan->grid->input[WP_NHWC_W]);
  wp_vadd(won->indices, &indices, &indices, &won->column);
  wp_vadd_scalar(won->offsets, &at, &places->in_results, result);
  wp_vscatter(won->indices, scan->indices, WP_INT32, &at, &indices);
  if (won->values.bytes == 2) {
    wp_vnarrow_offsets(won->offsets, &narrowed, &at, scan->values);
    wp_vscatter(won->values, scan->values, WP_UINT16, &narrowed, &won->best);
  } else {
    wp_vscatter(won->values, scan->values, WP_INT32, &at, &won->best);
  }
}

static void scan_run(wp_core *core, const wp_pixel_scan *scan, const wp_lane_pattern *pattern, int64_t run,
                     wp_range registers) {
  const int64_t *extent = scan->tile.extent;
  int64_t first[WP_TILE_AXES] = {0};
  wp_coordinates_of(run, extent, pattern->axis, first);
  lane_places places;
  wp_vfunction(core, "scan_pixels");
  place_lanes(wp_vmask_of(core, WP_INT32, pattern->group * pattern->inner), &places, scan, pattern);
  for (wp_turns each = wp_alike(core, registers.count); wp_next(&each);) {
    const int64_t done = (registers.first + each.turn) * pattern->group;
    winners won;
    won.offsets =
        wp_vmask_of(core, WP_INT32, wp_min(extent[pattern->axis] - done, pattern->group) * pattern->inner);
    won.values = wp_vmask_as(won.offsets, scan->dtype);
    won.indices = wp_vmask_as(won.offsets, scan->index_type);
    first[pattern->axis] = done;
    scan_windows(&won, scan, &places, first);
    scatter_winners(&won, scan, &places, first);
  }
}

// After a run's full registers comes one for the remainder, which the vendor issues even if it is empty.
int64_t wp_scan_narrow(wp_core *core, const wp_pixel_scan *scan, int64_t part) {
  const int64_t lanes = wp_vlanes(scan->index_type);
  const wp_lane_pattern pattern = wp_lane_pattern_for(scan->tile.extent, lanes);
  int64_t first[WP_AXES] = {0};
  int64_t count[WP_AXES] = {1, pattern.runs, scan->tile.extent[pattern.axis] / pattern.group + 1};
  const int64_t parts =
      wp_cut_window(first, count, wp_max(WP_STEP_TAPS / lanes / wp_volume(scan->grid->kernel), 1), part);
  for (wp_turns run = wp_alike(core, count[1]); wp_next(&run);)
    scan_run(core, scan, &pattern, first[1] + run.turn, (wp_range){first[2], count[2]});
  return parts;
}
