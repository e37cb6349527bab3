// The state of a search for a better tiling, for tune.c and its report.
#pragma once

#include "emulator/model/estimate.h"
#include "emulator/model/profiler.h"
#include "emulator/model/search.h"

enum { WP_FINALISTS = 8, WP_MAX_RULES = 16 };

typedef struct {
  const wp_strategy *strategy;
  wp_override override;
  double time_us;
  const char *bound;
} wp_candidate;

// A candidate whose full profile is kept.
typedef struct {
  wp_plan plan;
  wp_profile profile;
  wp_counters cores[WP_MAX_CORES];
  double time_us;
} wp_contender;

typedef struct {
  wp_contender vendor, best;
  wp_candidate finalists[WP_FINALISTS + WP_MAX_STRATEGIES];  // ranked, once the search is done
  int finalist_count;
  wp_candidate *candidates;  // every legal one
  int64_t candidate_count;
  struct {
    const char *rule;
    int64_t count;
  } rejected[WP_MAX_RULES];
} wp_tuning;

void wp_tuning_write(const wp_tuning *tuning, bool with_candidates, wp_writer *out);
