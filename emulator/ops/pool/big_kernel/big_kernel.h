// The big-kernel strategy: one window at a time, loaded piece by piece and reduced across the lanes.
#pragma once

#include "emulator/device/dma.h"
#include "emulator/ops/pool/pool.h"

extern const wp_strategy wp_big_kernel;
extern const wp_kernel wp_big_kernel_kernel;

enum { WP_RESULT_SLOTS = 1024 };

// The tiling's fields after those that describe the job.
typedef struct {
  int64_t outputs_per_block, blocks_with_one_more, outputs, blocks;
  int64_t piece_values;
  int64_t single_output;
  int64_t cores_per_window;  // 1, and not a field, in a revision that never splits
} wp_big_kernel_shares;

static inline const wp_big_kernel_shares *wp_big_kernel_shares_of(const wp_plan *plan) {
  return (const wp_big_kernel_shares *)(plan->tiling + plan->choices.first);
}

static inline bool wp_has_half_lanes(const wp_pool *pool) {
  return pool->traits.loads_by_slice && pool->dtype == WP_FLOAT16;
}

// A value for each part of a split window, and then an index for each.
typedef struct {
  int64_t indices, bytes;
} wp_workspace_layout;

static inline wp_workspace_layout wp_split_workspace(const wp_pool *pool, int64_t parts) {
  int64_t values = wp_round_up(parts * pool->value_bytes, WP_BLOCK_BYTES);
  return (wp_workspace_layout){values, values + wp_round_up(parts * pool->index_bytes, WP_BLOCK_BYTES)};
}

void wp_big_kernel_review(wp_plan *plan);
