// nc_transpose's vector functions, between the two transposes. One lane is one plane.
#pragma once

#include "emulator/ops/pool/tiles.h"

// The box, the values and the indices each hold a row of `pitch` lanes for each of their positions.
typedef struct {
  const wp_tile_grid *grid;
  wp_tile tile;
  wp_dtype dtype;
  int64_t planes, pitch;
  int64_t outputs;  // in each plane
  const wp_ub_buffer *transposed, *deltas, *values, *indices;
} wp_plane_scan;

// A register for each tap, with its distance in the plane from its window's first.
void wp_fill_deltas(wp_core *core, const wp_plane_scan *scan);

// From the transposed box to the winners' values, and their deltas in place of indices.
void wp_scan_planes(wp_core *core, const wp_plane_scan *scan);

// From those deltas to int32 indices. The box is lost.
void wp_add_origins(wp_core *core, const wp_plane_scan *scan);
