// A lane is a channel, so a tap is one aligned load, and its index is the same in every lane.
#include "emulator/ops/pool/nhwc/scan.h"
#include "emulator/ops/pool/sequences.h"

typedef struct {
  wp_vmask values, indices;
  wp_vreg best, arg;
} winners;

// The part of a window that lies inside the input.
typedef struct {
  int64_t rows, columns;
  int64_t offset, index;  // of its first tap, in the box and in the plane
} window;

static void set_lanes(wp_core *core, const wp_pixel_scan *scan, int64_t channels, winners *won) {
  won->indices = wp_vmask_of(core, scan->index_type, channels);
  won->values = wp_vmask_as(won->indices, scan->dtype);
}

// `start` is in the box.
static window clip(const wp_pixel_scan *scan, const int64_t start[WP_NHWC_C], const int64_t *extent) {
  const wp_tile *tile = &scan->tile;
  int64_t counts[WP_NHWC_C];
  int64_t offset = 0;
  int64_t index = 0;
  for (int axis = 0; axis < WP_NHWC_C; axis++) {
    const int64_t input = scan->grid->input[axis];
    const int64_t first = wp_clamp(tile->corner[axis] + start[axis], 0, input);
    counts[axis] = wp_max(wp_min(tile->corner[axis] + start[axis] + extent[axis], input) - first, 0);
    offset += wp_clamp(first - tile->corner[axis], 0, tile->span[axis]) * tile->pitch[axis + 1];
    index = index * input + first;
  }
  return (window){counts[WP_NHWC_H], counts[WP_NHWC_W], offset, index};
}

// `base` is where the lanes' image and channels start in the box.
static void start_at_first_tap(winners *won, const wp_pixel_scan *scan, const window *taps, int64_t base) {
  wp_vload(won->values, &won->best, scan->box, base + taps->offset);
  wp_vfill(won->indices, &won->arg, taps->index);
}

static void take_taps(winners *won, const wp_pixel_scan *scan, const window *taps, int64_t base) {
  const int64_t *pitch = scan->tile.pitch;
  wp_vreg tap, index;
  for (wp_turns h = wp_alike(won->values.core, taps->rows); wp_next(&h);) {
    for (wp_turns w = wp_alike(won->values.core, taps->columns); wp_next(&w);) {
      wp_vload(won->values, &tap, scan->box, base + taps->offset + h.turn * pitch[1] + w.turn * pitch[2]);
      wp_vfill(won->indices, &index, taps->index + h.turn * scan->grid->input[WP_NHWC_W] + w.turn);
      wp_keep_winner(won->values, &won->best, &tap, won->indices, &won->arg, &index);
    }
  }
}

static void store_winners(const winners *won, const wp_pixel_scan *scan, int64_t result) {
  wp_vstore(won->values, scan->values, result, &won->best);
  wp_vstore(won->indices, scan->indices, result, &won->arg);
}

static void scan_output(wp_core *core, const wp_pixel_scan *scan, int64_t image, int64_t row,
                        int64_t column) {
  const wp_tile *tile = &scan->tile;
  const int64_t *stride = scan->grid->stride;
  const int64_t channels = tile->extent[WP_NHWC_C + 1];
  const int64_t lanes = wp_vlanes(scan->index_type);
  const window taps =
      clip(scan, (int64_t[]){row * stride[WP_NHWC_H], column * stride[WP_NHWC_W]}, scan->grid->kernel);
  const int64_t result = ((image * tile->extent[1] + row) * tile->extent[2] + column) * tile->pitch[2];
  wp_vfunction(core, "scan_channels");
  for (wp_turns each = wp_alike(core, wp_ceil_div(channels, lanes)); wp_next(&each);) {
    const int64_t done = each.turn * lanes;
    winners won;
    set_lanes(core, scan, channels - done, &won);
    start_at_first_tap(&won, scan, &taps, image * tile->pitch[0] + done);
    take_taps(&won, scan, &taps, image * tile->pitch[0] + done);
    store_winners(&won, scan, result + done);
  }
}

// How many outputs from `first` to before `end` have windows that are alike: whole ones, or one that is
// clipped.
static int64_t alike_outputs(const wp_pixel_scan *scan, int axis, int64_t first, int64_t end) {
  const wp_tile_grid *grid = scan->grid;
  const int64_t start = scan->tile.corner[axis] + first * grid->stride[axis];
  const int64_t slack = grid->input[axis] - start - grid->kernel[axis];
  return start < 0 || slack < 0 ? 1 : wp_min(slack / grid->stride[axis] + 1, end - first);
}

static void scan_row(wp_core *core, const wp_pixel_scan *scan, int64_t image, int64_t row, int64_t first,
                     int64_t end) {
  while (first < end) {
    const int64_t count = alike_outputs(scan, WP_NHWC_W, first, end);
    for (wp_turns column = wp_alike(core, count); wp_next(&column);)
      scan_output(core, scan, image, row, first + column.turn);
    first += count;
  }
}

int64_t wp_scan_wide(wp_core *core, const wp_pixel_scan *scan, int64_t part) {
  const int64_t *extent = scan->tile.extent;
  const int64_t lanes = wp_round_up(extent[WP_NHWC_C + 1], wp_vlanes(scan->index_type));
  int64_t first[WP_AXES] = {0};
  int64_t count[WP_AXES] = {extent[0], extent[1], extent[2]};
  const int64_t parts =
      wp_cut_window(first, count, wp_max(WP_STEP_TAPS / lanes / wp_volume(scan->grid->kernel), 1), part);
  for (wp_turns image = wp_alike(core, count[0]); wp_next(&image);) {
    const int64_t bottom = first[1] + count[1];
    for (int64_t top = first[1]; top < bottom;) {
      const int64_t rows = alike_outputs(scan, WP_NHWC_H, top, bottom);
      for (wp_turns row = wp_alike(core, rows); wp_next(&row);)
        scan_row(core, scan, first[0] + image.turn, top + row.turn, first[2], first[2] + count[2]);
      top += rows;
    }
  }
  return parts;
}

void wp_scan_piece(wp_core *core, const wp_pixel_scan *scan, const wp_ub_buffer *scratch, bool is_first,
                   bool is_last) {
  const window taps = clip(scan, (int64_t[]){0, 0}, scan->tile.span);
  winners won;
  set_lanes(core, scan, scan->tile.extent[WP_NHWC_C + 1], &won);
  const int64_t second_register = won.indices.lanes;
  wp_vfunction(core, "scan_piece");
  if (is_first) {
    start_at_first_tap(&won, scan, &taps, 0);
  } else {
    wp_vload(won.values, &won.best, scratch, 0);
    wp_vload(won.indices, &won.arg, scratch, second_register);
  }
  take_taps(&won, scan, &taps, 0);
  if (is_last) {
    store_winners(&won, scan, 0);
  } else {
    wp_vstore(won.values, scratch, 0, &won.best);
    wp_vstore(won.indices, scratch, second_register, &won.arg);
  }
}
