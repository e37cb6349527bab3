// Sends traffic and measures the replies, on one thread that sleeps whenever nothing is due.
#pragma once

#include "clients/c/warpool.h"
#include "clients/cli/load/arrivals.h"
#include "clients/cli/load/histogram.h"

enum { WP_MAX_CONNECTIONS = 256 };

// A connection, and what it can send.
typedef struct {
  warpool_client *client;
  warpool_request **requests;  // one for each job
} wp_lane;

// One stretch of traffic. It ends with its duration or its count, whichever comes first.
typedef struct {
  wp_traffic traffic;
  const wp_lane *lanes;
  int lane_count;
  int64_t duration_ns, count;  // INT64_MAX for no limit
  int64_t grace_ns;            // how long after the duration overdue requests are still sent
  int64_t timeout_ns;          // how long the daemon may be silent
} wp_phase;

typedef enum { WP_FINISHED, WP_INTERRUPTED, WP_TIMED_OUT, WP_DISCONNECTED } wp_ending;

typedef struct {
  wp_ending ending;
  int64_t sent, completed, failed, unsent;
  int64_t elapsed_ns, cpu_ns;
  json_t *errors;    // counts by code
  json_t *messages;  // the first of each code
  // From the planned time. A request that was never sent or answered counts with the time that it waited.
  wp_histogram latency;
  wp_histogram queue, run;  // as the daemon reports them
  wp_histogram lag;         // how late requests left, though there was room for them
} wp_measurement;

// NULL if memory ran out. Unless it ended as WP_FINISHED, requests may still be in flight.
wp_measurement *wp_generate(const wp_phase *phase);
void wp_measurement_free(wp_measurement *measurement);

// From now on, SIGINT and SIGTERM end a phase rather than the program.
void wp_generator_catch_signals(void);
