#pragma once

#include "clients/c/kernel_cache.h"
#include "clients/c/output_sizes.h"
#include "clients/c/segments.h"

struct warpool_client {
  wp_exchange exchange;
  wp_segments segments;
  wp_kernel_cache kernels;
  wp_last_run last_run;
};
