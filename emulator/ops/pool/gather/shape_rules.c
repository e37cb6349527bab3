// Shapes that the vendor keeps away from gather, from revision 2026-08 on.
#include "emulator/ops/pool/gather/gather.h"

static bool is_short(const wp_window_geometry *geometry, int axis) {
  return geometry->output[axis] == 1 && geometry->input[axis] < geometry->kernel[axis];
}

// `skipping` counts the axes whose stride exceeds the kernel. The bounds are the vendor's heuristics.
static bool is_small(const wp_pool *pool, int64_t taps, int disjoint, int skipping, int short_axes) {
  int64_t ratio = pool->index_bytes / pool->value_bytes;
  if (pool->ceil_mode && wp_tile_needs_padding(pool)) ratio *= 2;
  if (pool->value_bytes == 4) return (taps > ratio && taps < 3 * ratio) || (disjoint >= 2 && taps < 25);
  if (disjoint == WP_AXES && skipping < WP_AXES) return false;
  const int64_t few_taps = disjoint < WP_AXES && short_axes == 0 ? 64 : 25;
  return (taps > ratio && taps < 2 * ratio) || (skipping >= 2 && taps < few_taps);
}

bool wp_gather_takes_shape(const wp_pool *pool, wp_note *reason) {
  const wp_window_geometry *geometry = &pool->geometry;
  const int64_t taps = wp_volume(geometry->kernel);
  const int disjoint = wp_disjoint_axes(geometry);
  const bool narrow = pool->value_bytes == 2;
  int skipping = 0;
  int short_axes = 0;
  for (int axis = 0; axis < WP_AXES; axis++) {
    if (geometry->stride[axis] > geometry->kernel[axis]) skipping++;
    if (is_short(geometry, axis)) short_axes++;
  }
  const struct {
    bool applies;
    const char *shape;
  } refused[] = {
      {geometry->input[WP_W] == 1, "the input is 1 wide"},
      {taps >= 512 && taps <= 1024 && geometry->output[WP_H] == 1 && geometry->output[WP_W] == 1,
       "a window of 512 to 1024 taps gives one output a slice"},
      {short_axes >= 2 && disjoint == WP_AXES, "two axes are short, and no windows overlap"},
      {narrow && is_short(geometry, WP_H) && is_short(geometry, WP_W),
       "H and W are short, with 2-byte values"},
      {taps > 256 && !is_short(geometry, WP_W) &&
           ((!narrow && short_axes >= 1) || (short_axes == 2 && disjoint <= 1)),
       "a window of over 256 taps is short in D or H"},
      {is_small(pool, taps, disjoint, skipping, short_axes), "the window is small"},
  };
  for (int i = 0; i < WP_COUNT(refused); i++) {
    if (!refused[i].applies) continue;
    return wp_verdict(
        false, reason,
        "%s (%ld taps; axes: %d without overlap, %d that skip input, %d shorter than the kernel)",
        refused[i].shape, taps, disjoint, skipping, short_axes);
  }
  return true;
}
