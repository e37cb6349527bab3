// The scalar strategy's loop, which takes the loaded windows in order.
#include "emulator/device/scalar.h"
#include "emulator/device/turns.h"
#include "emulator/ops/pool/backward/kernel.h"

// For a window: the division and its remainder, the tests, the sum's address, the add and the loop.
enum { ARITHMETIC = 14 };

// A window that points outside the tile writes a sum back as it was, so that its cost needs no data.
static void add_window(const wp_backward_piece *piece, int64_t window, int64_t home) {
  const wp_backward_launch *launch = piece->launch;
  const wp_box *tile = &piece->tile.box;
  const uint64_t width = (uint64_t)launch->tiling.geometry.input[WP_W];
  const uint64_t index = wp_scalar_load(piece->core, piece->indices, window, launch->index_bytes);
  const float grad =
      wp_value_of(launch->dtype, wp_scalar_load(piece->core, piece->grads, window, launch->value_bytes));
  const uint64_t h = index / width - (uint64_t)tile->first[WP_ROWS_AXIS];
  const uint64_t w = index % width - (uint64_t)tile->first[WP_COLUMNS_AXIS];
  const bool is_inside =
      h < (uint64_t)tile->extent[WP_ROWS_AXIS] && w < (uint64_t)tile->extent[WP_COLUMNS_AXIS];
  const int64_t target = home + (is_inside ? (int64_t)h * piece->tile.pitch[WP_ROWS_AXIS] + (int64_t)w : 0);
  const float sum = wp_value_of(WP_FLOAT32, wp_scalar_load(piece->core, piece->sums, target, WP_SUM_BYTES));
  wp_scalar_compute(piece->core, ARITHMETIC);
  wp_scalar_store(piece->core, piece->sums, target, WP_SUM_BYTES,
                  wp_float_bits(is_inside ? sum + grad : sum));
}

void wp_add_by_scalars(const wp_backward_piece *piece) {
  const wp_box *box = &piece->windows.box;
  const int64_t windows = piece->windows.pitch[WP_PLANES_AXIS];
  const int64_t skipped = box->first[WP_PLANES_AXIS] - piece->tile.box.first[WP_PLANES_AXIS];
  for (wp_turns plane = wp_alike(piece->core, box->extent[WP_PLANES_AXIS]); wp_next(&plane);) {
    const int64_t home = (skipped + plane.turn) * piece->tile.pitch[WP_PLANES_AXIS];
    for (wp_turns window = wp_alike(piece->core, windows); wp_next(&window);)
      add_window(piece, plane.turn * windows + window.turn, home);
  }
}
