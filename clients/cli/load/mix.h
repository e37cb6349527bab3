// A workload under one variant: its device times, and the requests that run it.
#pragma once

#include "clients/cli/load/connections.h"
#include "clients/cli/workload/session_jobs.h"
#include "clients/cli/workload/variants.h"

// A job's estimated device time, and the two ends of its range.
typedef enum { WP_AT_ESTIMATE, WP_AT_LOW, WP_AT_HIGH, WP_TIME_KINDS } wp_time_kind;

typedef struct {
  const char *name;  // the variant's
  json_t *jobs;
  size_t job_count;
  size_t own_plan_jobs;  // whose plan is warpool's own
  double *cumulative_weights;
  double *device_us[WP_TIME_KINDS];
  json_t *fallbacks;  // a sentence for each job that the variant cannot run, and that runs as written instead
  json_t *sources;    // the files of the users' kernels that it runs, as keys
  json_t *revisions;  // that plan its jobs, as keys
  warpool_request **requests;  // of all lanes
  int lane_count;
  wp_lane lanes[WP_MAX_CONNECTIONS];
} wp_mix;

// Resolves and profiles each job, which needs no tensors. Free the mix even on failure, once nothing is in
// flight.
bool wp_mix_estimate(wp_session *session, const wp_workload *workload, const wp_variant *variant,
                     wp_mix *mix);
void wp_mix_free(wp_mix *mix);

// `traffic` with the mix's jobs.
wp_traffic wp_mix_traffic(const wp_mix *mix, wp_traffic traffic);

// Makes the workload's inputs resident on every connection.
bool wp_mix_put_inputs(wp_session *session, const wp_workload *workload, wp_connections *connections);

// Follows the above, and makes an estimated mix ready to send. `returns` is the `return` of each run.
bool wp_mix_encode(wp_session *session, const wp_workload *workload, const wp_connections *connections,
                   const char *returns, wp_mix *mix);
