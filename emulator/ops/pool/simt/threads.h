// What the strategies share whose kernels include windows.asc.h. Each has one thread for each element of its
// result.
#pragma once

#include "emulator/ops/pool/simt/simt.h"

enum { WP_POOL_THREADS = 1024 };

// The max pools' backwards, as the vendor has them.
extern const wp_strategy wp_backward_simt, wp_backward_simt_2d;

// warpool's own planners of the average and adaptive pools.
extern const wp_planner wp_average_planners[], wp_average_backward_planners[];
extern const wp_planner wp_adaptive_max_planners[], wp_adaptive_max_backward_planners[];

extern const wp_kernel_build wp_max_pool_backward_builds[], wp_adaptive_max_pool_builds[];
extern const wp_kernel_build wp_avg_pool_builds[], wp_avg_pool_backward_builds[];

// A bound on the numbers that windows.asc.h forms.
int64_t wp_threads_largest_number(const wp_pool *pool);

// Sets index_bits: 64 if the arithmetic needs it or `is_long` asks for it, unless the override says
// otherwise. Also checks the override's threads.
bool wp_threads_choose_bits(wp_plan *plan, const wp_override *override, bool is_long, wp_error *error);
