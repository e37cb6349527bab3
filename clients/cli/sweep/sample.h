// The jobs that stand for a duel in one `compare` request: all of them if they fit.
#pragma once

#include "clients/cli/sweep/duel.h"

typedef struct {
  const wp_sweep_cell *baseline, *candidate;
  double weight;
} wp_sampled_job;

typedef struct {
  wp_sampled_job *jobs;  // with room for all of the workload's
  size_t count;
  bool is_whole;
} wp_sample;

// Takes at most `most` jobs. A sample's weighted times are in nearly the proportion of the whole's.
void wp_sample_draw(wp_sample *sample, const wp_sweep *sweep, const wp_duel *duel, size_t most);
