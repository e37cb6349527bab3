#include "emulator/ops/pool/nc_transpose/scan.h"

#include "emulator/ops/pool/sequences.h"

// Of the output's first tap, in the box.
static void window_of(const wp_plane_scan *scan, int64_t output, int64_t at[WP_AXES]) {
  wp_coordinates_of(output, scan->tile.extent + 1, WP_AXES, at);
  for (int axis = 0; axis < WP_AXES; axis++) at[axis] *= scan->grid->stride[axis];
}

// Deltas are as wide as the values, so that one comparison selects both.
static wp_dtype delta_type(const wp_plane_scan *scan) {
  return wp_integer_type(wp_dtypes[scan->dtype].bytes);
}

void wp_fill_deltas(wp_core *core, const wp_plane_scan *scan) {
  const wp_vmask all = wp_vmask_of(core, delta_type(scan), WP_REGISTER_BYTES);
  for (wp_turns tap = wp_alike(core, wp_volume(scan->grid->kernel)); wp_next(&tap);) {
    int64_t at[WP_AXES];
    wp_vreg delta;
    wp_coordinates_of(tap.turn, scan->grid->kernel, WP_AXES, at);
    wp_vfunction(core, "fill_delta");
    wp_vfill(all, &delta, (int64_t)wp_plane_index(scan->grid->input, at));
    wp_vstore(all, scan->deltas, tap.turn * all.lanes, &delta);
  }
}

static void scan_window(wp_vmask values, wp_vmask deltas, const wp_plane_scan *scan, int64_t output) {
  const int64_t *kernel = scan->grid->kernel;
  const int64_t *pitch = scan->tile.pitch;
  int64_t at[WP_AXES];
  window_of(scan, output, at);
  const int64_t start = at[WP_D] * pitch[1] + at[WP_H] * pitch[2] + at[WP_W];
  wp_vreg best, arg, tap, delta;
  wp_vflags wins;
  wp_vload(values, &best, scan->transposed, start * scan->pitch);
  wp_vfill(deltas, &arg, 0);
  for (wp_turns row = wp_alike(values.core, kernel[WP_D] * kernel[WP_H]); wp_next(&row);) {
    const int64_t row_start = start + row.turn / kernel[WP_H] * pitch[1] + row.turn % kernel[WP_H] * pitch[2];
    for (wp_turns w = wp_alike(values.core, kernel[WP_W]); wp_next(&w);) {
      wp_vload(values, &tap, scan->transposed, (row_start + w.turn) * scan->pitch);
      wp_vload(deltas, &delta, scan->deltas, (row.turn * kernel[WP_W] + w.turn) * deltas.lanes);
      wp_compare_tap(values, &wins, &tap, &best);
      wp_vselect(deltas, &arg, &wins, &delta, &arg);
      wp_vmax_keeping(values, &best, &best, &tap);
    }
  }
  wp_vstore(values, scan->values, output * scan->pitch, &best);
  wp_vstore(deltas, scan->indices, output * scan->pitch, &arg);
}

void wp_scan_planes(wp_core *core, const wp_plane_scan *scan) {
  const wp_vmask values = wp_vmask_of(core, scan->dtype, scan->planes);
  wp_vfunction(core, "scan_planes");
  for (wp_turns output = wp_alike(core, scan->outputs); wp_next(&output);)
    scan_window(values, wp_vmask_as(values, delta_type(scan)), scan, output.turn);
}

// In place, the wider deltas would overwrite those still to be read.
static void widen_deltas(wp_core *core, const wp_plane_scan *scan) {
  wp_vfunction(core, "widen_deltas");
  for (wp_turns output = wp_alike(core, scan->outputs); wp_next(&output);) {
    wp_vreg narrow, wide;
    wp_vload(wp_vmask_of(core, WP_INT16, scan->planes), &narrow, scan->indices, output.turn * scan->pitch);
    for (int first = 0; first < scan->planes; first += wp_vlanes(WP_INT32)) {
      const wp_vmask mask = wp_vmask_of(core, WP_INT32, scan->planes - first);
      wp_vcast(mask, &wide, WP_INT16, &narrow, first);
      wp_vstore(mask, scan->transposed, output.turn * scan->pitch + first, &wide);
    }
  }
}

void wp_add_origins(wp_core *core, const wp_plane_scan *scan) {
  const bool is_narrow = delta_type(scan) == WP_INT16;
  if (is_narrow) widen_deltas(core, scan);
  for (wp_turns output = wp_alike(core, scan->outputs); wp_next(&output);) {
    int64_t at[WP_AXES];
    window_of(scan, output.turn, at);
    for (int axis = 0; axis < WP_AXES; axis++) at[axis] += scan->tile.corner[axis];
    wp_vfunction(core, "add_origin");
    for (int first = 0; first < scan->planes; first += wp_vlanes(WP_INT32)) {
      const wp_vmask mask = wp_vmask_of(core, WP_INT32, scan->planes - first);
      wp_vreg indices;
      wp_vload(mask, &indices, is_narrow ? scan->transposed : scan->indices,
               output.turn * scan->pitch + first);
      wp_vadd_scalar(mask, &indices, &indices, (int64_t)wp_plane_index(scan->grid->input, at));
      wp_vstore(mask, scan->indices, output.turn * scan->pitch + first, &indices);
    }
  }
}
