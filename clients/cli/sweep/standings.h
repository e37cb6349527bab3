// How the variants rank on each job and on the workload's weighted total, and which of that can be trusted.
#pragma once

#include "clients/cli/sweep/duel.h"

// Which verdicts the daemon is asked for. The rest are given only where the ranges settle them.
typedef enum { WP_JUDGE_ALL, WP_JUDGE_TOTALS, WP_JUDGE_NONE } wp_judging;

// A contest is the whole workload, which comes first, or one job.
typedef struct {
  const wp_sweep *sweep;
  wp_duel *duels;  // for each contest and variant: it against the first, then the fastest against it
  size_t duel_count;
  size_t jobs_run;  // under any variant
} wp_standings;

// False with the failure recorded in the session. Unless `duels` is NULL, the standings hold even then.
bool wp_standings_make(wp_standings *standings, const wp_sweep *sweep, wp_judging judging);
void wp_standings_free(wp_standings *standings);

// These make a new value, or give NULL where there is none.

// The variant's {speedup, verdict, ...} against the first.
json_t *wp_standings_against_first(const wp_standings *standings, size_t job, int variant);

// {variants, against, speedup, verdict, ...}: those within 3% of the fastest, and the fastest's least certain
// comparison with any other.
json_t *wp_standings_job_winner(const wp_standings *standings, size_t job);

// The same for the total, among the variants that ran every job that any did.
json_t *wp_standings_winner(const wp_standings *standings);

// The variant's {jobs, time_us, low_us, high_us, against_first} over the jobs that it ran.
json_t *wp_standings_total(const wp_standings *standings, int variant);

// For each job that has a row: {job_id, name, weight, variants, winner}.
json_t *wp_standings_jobs(const wp_standings *standings);
