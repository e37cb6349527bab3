// Each lane scans one window, and keeps the winning tap's offset in the box. That then becomes an index.
#include "emulator/ops/pool/gather/scan.h"

#include "emulator/ops/pool/sequences.h"

// Each lane's distance from the first lane's window.
static void place_lanes(wp_vmask mask, wp_vreg *places, const wp_tile_scan *scan) {
  wp_vreg rest, divisor, coordinate;
  wp_vramp(mask, &rest, 0);
  int64_t inner = scan->pattern.inner;
  for (int axis = scan->pattern.axis; axis < WP_TILE_AXES; axis++) {
    const bool is_innermost = axis == WP_TILE_AXES - 1;
    const bool is_first = axis == scan->pattern.axis;
    if (!is_first) inner /= scan->tile.extent[axis];
    if (axis > 0 && axis <= scan->first_axis) continue;  // the depth of a 2-D job
    if (!is_innermost) {
      wp_vfill(mask, &divisor, inner);
      wp_split_number(mask, &coordinate, &rest, &divisor);
    }
    wp_vmultiply_scalar(mask, is_first ? places : &coordinate, is_innermost ? &rest : &coordinate,
                        wp_window_step(scan->grid, &scan->tile, axis));
    if (!is_first) wp_vadd(mask, places, places, &coordinate);
  }
}

typedef struct {
  wp_vmask values, offsets;
  wp_vreg best, arg;
} winners;

static void take_tap(winners *won, const wp_ub_buffer *box, const wp_vreg *places, int64_t distance) {
  wp_vreg at, tap;
  wp_vadd_scalar(won->offsets, &at, places, distance);
  wp_gather_values(won->values, &tap, box, won->offsets, &at);
  wp_keep_winner(won->values, &won->best, &tap, won->offsets, &won->arg, &at);
}

static void scan_windows(winners *won, const wp_tile_scan *scan, const wp_vreg *places, int64_t base) {
  wp_core *core = won->values.core;
  const int64_t *kernel = scan->grid->kernel;
  // A gather's conflicts depend on where in a bank's word it starts.
  const int64_t word_values = WP_BANK_WORD_BYTES / won->values.bytes;
  wp_vfill(won->values, &won->best, wp_lowest_bits(won->values.type));
  wp_vadd_scalar(won->offsets, &won->arg, places, base);
  for (wp_turns d = wp_alike(core, kernel[WP_D]); wp_next(&d);) {
    for (wp_turns h = wp_alike(core, kernel[WP_H]); wp_next(&h);) {
      const int64_t row = base + d.turn * scan->tile.pitch[1] + h.turn * scan->tile.pitch[2];
      for (wp_turns w = wp_alike_every(core, kernel[WP_W], word_values); wp_next(&w);)
        take_tap(won, scan->box, places, row + w.turn);
    }
  }
}

// For a divide that could fall one short.
static void correct_quotient(wp_vmask mask, wp_vreg *quotient, wp_vreg *remainder, const wp_vreg *divisor) {
  wp_vflags is_right;
  wp_vreg corrected;
  wp_vcompare(mask, &is_right, divisor, WP_V_GREATER, remainder);
  wp_vadd_scalar(mask, &corrected, quotient, 1);
  wp_vselect(mask, quotient, &is_right, quotient, &corrected);
  wp_vsubtract(mask, &corrected, remainder, divisor);
  wp_vselect(mask, remainder, &is_right, remainder, &corrected);
}

// What a function sets up once.
typedef struct {
  wp_vreg places;
  wp_vreg pitches[WP_AXES];  // of planes, slices and rows
  wp_vreg plane_starts;      // where a register holds several planes
} run_constants;

// Splits the winners' offsets into coordinates in the box.
static void find_coordinates(const winners *won, const wp_tile_scan *scan, const run_constants *fixed,
                             int64_t plane_start, wp_vreg at[WP_AXES]) {
  const wp_vmask mask = won->offsets;
  wp_vreg *rest = &at[WP_W];
  wp_vadd_scalar(mask, rest, &won->arg, -plane_start);
  if (scan->pattern.axis == 0) wp_vsubtract(mask, rest, rest, &fixed->plane_starts);
  for (int axis = scan->first_axis; axis < WP_W; axis++) {
    wp_split_number(mask, &at[axis], rest, &fixed->pitches[axis + 1]);
    if (scan->corrects_quotients) correct_quotient(mask, &at[axis], rest, &fixed->pitches[axis + 1]);
  }
}

static void store_indices(wp_vmask mask, const wp_tile_scan *scan, wp_vreg *indices, int64_t result) {
  for (int first = 0; first < mask.count; first += wp_vlanes(scan->types.indices)) {
    const wp_vmask part = wp_vmask_of(mask.core, scan->types.indices, mask.count - first);
    wp_vreg spare;
    wp_vstore_unaligned(part, scan->indices, result + first,
                        wp_widened(part, &spare, mask.type, indices, first), true);
  }
}

// Wider arithmetic than the offsets' takes a register's lanes in several parts.
static void form_indices(wp_vmask offsets, const wp_tile_scan *scan, wp_vreg in_box[WP_AXES],
                         int64_t result) {
  for (int first = 0; first < offsets.count; first += wp_vlanes(scan->types.arithmetic)) {
    const wp_vmask mask = wp_vmask_of(offsets.core, scan->types.arithmetic, offsets.count - first);
    wp_vreg spare[WP_AXES], indices;
    wp_vreg *at[WP_AXES] = {0};
    for (int axis = scan->first_axis; axis < WP_AXES; axis++) {
      at[axis] = wp_widened(mask, &spare[axis], offsets.type, &in_box[axis], first);
      wp_vadd_scalar(mask, at[axis], at[axis], scan->tile.corner[axis]);
      if (scan->padded) wp_leave_padding(mask, at[axis]);
    }
    wp_form_index(mask, &indices, at, scan->grid->input, scan->first_axis);
    store_indices(mask, scan, &indices, result + first);
  }
}

void wp_scan_run(wp_core *core, const wp_tile_scan *scan, int64_t run, wp_range registers) {
  const wp_lane_pattern *pattern = &scan->pattern;
  const int64_t extent = scan->tile.extent[pattern->axis];
  const wp_vmask all = wp_vmask_of(core, scan->types.offsets, pattern->group * pattern->inner);
  int64_t first_output[WP_TILE_AXES], start = 0;
  wp_coordinates_of(run, scan->tile.extent, pattern->axis, first_output);
  for (int axis = 0; axis < pattern->axis; axis++)
    start += first_output[axis] * wp_window_step(scan->grid, &scan->tile, axis);
  run_constants fixed;
  wp_vfunction(core, "scan_windows");
  place_lanes(all, &fixed.places, scan);
  for (int axis = scan->first_axis + 1; axis < WP_AXES; axis++)
    wp_vfill(all, &fixed.pitches[axis], scan->tile.pitch[axis]);
  if (pattern->axis == 0) {
    wp_vfill(all, &fixed.pitches[0], scan->tile.pitch[0]);
    wp_vdivide(all, &fixed.plane_starts, &fixed.places, &fixed.pitches[0]);
    wp_vmultiply(all, &fixed.plane_starts, &fixed.plane_starts, &fixed.pitches[0]);
  }
  for (wp_turns each = wp_alike(core, registers.count); wp_next(&each);) {
    const int64_t first = (registers.first + each.turn) * pattern->group;
    const int64_t lanes = wp_min(extent - first, pattern->group) * pattern->inner;
    const int64_t base = start + first * wp_window_step(scan->grid, &scan->tile, pattern->axis);
    const int64_t result = (run * extent + first) * pattern->inner;
    winners won;
    wp_vreg at[WP_AXES];
    won.values = wp_vmask_of(core, scan->types.values, lanes);
    won.offsets = wp_vmask_of(core, scan->types.offsets, lanes);
    scan_windows(&won, scan, &fixed.places, base);
    wp_vstore_unaligned(won.values, scan->values, result, &won.best, true);
    find_coordinates(&won, scan, &fixed, wp_round_down(base, scan->tile.pitch[0]), at);
    form_indices(won.offsets, scan, at, result);
  }
}
