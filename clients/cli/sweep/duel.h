// One variant against another, on one job or on the weighted total of all that both ran.
#pragma once

#include "clients/cli/sweep/sweep.h"
#include "emulator/base/comparing.h"

typedef struct {
  size_t first_job, end_job;
  int baseline, candidate;
  json_t *outcome;   // {speedup, verdict}, and any `decided_by`; "unjudged" until the daemon has answered
  size_t job_count;  // that both ran
  wp_sweep_estimate baseline_sum, candidate_sum;
} wp_duel;

// Adds to a weighted sum.
void wp_estimate_add(wp_sweep_estimate *sum, const wp_sweep_estimate *estimate, double weight);

// Sums both sides, and gives the verdict if their ranges are enough for it. The caller releases `outcome`,
// which is NULL if no job ran under both.
wp_duel wp_duel_begin(const wp_sweep *sweep, size_t first_job, size_t end_job, int baseline, int candidate);

// Asks the daemon for the verdicts of the unjudged ones. One that has too many jobs for a request is judged
// on a sample, whose size its outcome gives as `sampled_jobs`. One that the daemon refuses stays unjudged,
// with an `error`. False with the failure recorded in the session.
bool wp_duels_judge(const wp_sweep *sweep, wp_duel *duels, size_t count);
