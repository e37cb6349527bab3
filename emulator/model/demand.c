#include "emulator/model/demand.h"

#include <math.h>

wp_core_demand wp_core_demand_of(const wp_profile *profile, int64_t core) {
  const wp_launch_facts *launch = &profile->launch;
  wp_core_demand demand = {.blocks =
                               (double)wp_ceil_div(wp_max(launch->blocks - core, 0), launch->device.cores)};
  for (int i = 0; i < WP_COUNTER_COUNT; i++) demand.of[i] = (double)profile->cores[core].of[i];
  return demand;
}

wp_traffic wp_traffic_of(const wp_profile *profile) {
  wp_traffic traffic = {0};
  for (int64_t core = 0; core < profile->launch.device.cores; core++) {
    const int64_t *of = profile->cores[core].of;
    traffic.read += (double)of[WP_L2_READ_BYTES];
    traffic.written += (double)of[WP_L2_WRITE_BYTES];
    traffic.stored += (double)of[WP_GM_WRITE_BYTES];
    traffic.most_read = fmax(traffic.most_read, (double)of[WP_L2_READ_BYTES]);
    traffic.most_written = fmax(traffic.most_written, (double)of[WP_L2_WRITE_BYTES]);
  }
  return traffic;
}
