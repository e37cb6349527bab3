// A workload under one variant, ready to send.
#pragma once

#include "clients/cli/load/connections.h"
#include "clients/cli/workload/job_file.h"
#include "clients/cli/workload/variants.h"

typedef struct {
  size_t job_count;
  double *cumulative_weights;
  double *device_us;  // estimates
  json_t *fallbacks;  // a sentence for each job that the variant cannot run, and that runs as written instead
  json_t *sources;    // the files of the users' kernels that it runs, as keys
  warpool_request **requests;  // of all lanes
  int lane_count;
  wp_lane lanes[WP_MAX_CONNECTIONS];
} wp_mix;

// Makes the workload's inputs resident on every connection.
bool wp_mix_put_inputs(wp_session *session, const wp_workload *workload, wp_connections *connections);

// Follows the above. `returns` is the `return` of each run. Free the mix even on failure, once nothing is in
// flight.
bool wp_mix_prepare(wp_session *session, const wp_workload *workload, const wp_variant *variant,
                    const wp_connections *connections, const char *returns, wp_mix *mix);
void wp_mix_free(wp_mix *mix);
