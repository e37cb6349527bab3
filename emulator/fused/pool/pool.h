// The fused routines for max pooling with argmax.
//
// Sweeps give each lane an output, in planes or with channels last. Long windows are taken one at a time, and
// that routine serves any geometry. Both pick winners by winner.h.
#pragma once

#include "emulator/base/window.h"
#include "emulator/fused/job.h"

// The input is [planes, D, H, W, channels]. Where channels come first, they count as planes.
typedef struct {
  wp_dtype dtype;
  int64_t index_bytes;
  int64_t planes, channels;
  wp_window_geometry geometry;
} wp_pooling;

// The axes of its boxes. Window axis `a` is axis `a + 1`.
enum { WP_PLANES_AXIS, WP_D_AXIS, WP_H_AXIS, WP_W_AXIS, WP_CHANNELS_AXIS, WP_POOLING_RANK };

wp_shape wp_pooling_shape(const wp_pooling *pooling);  // of the outputs

// Sets the job up to compute its `wanted` outputs.
void wp_fuse_pooling(const wp_pooling *given, wp_fused_job *job);
