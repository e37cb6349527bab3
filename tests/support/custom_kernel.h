// Plans for kernels that a test writes itself.
#pragma once

#include "emulator/ops/plan.h"

typedef struct {
  wp_plan plan;
  wp_strategy strategy;
} custom_plan;

// A launch of `blocks` on the default chip, with inputs and outputs of the given bytes; 0 ends either list.
void custom_plan_init(custom_plan *custom, const wp_kernel *kernel, int64_t blocks,
                      const int64_t input_bytes[WP_MAX_INPUTS], int64_t output_bytes);

// Shares the items among the blocks in runs, as evenly as possible.
wp_range share_evenly(const wp_program *program, int64_t block);
