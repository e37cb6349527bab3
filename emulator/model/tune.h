// The state of a search for a better tiling, for tune.c, its finals and its report.
#pragma once

#include "emulator/model/comparison.h"
#include "emulator/model/profiler.h"
#include "emulator/model/search.h"

enum {
  WP_LEADERS = 6,
  // The leaders of all strategies and of the vendor's, and each strategy's best with and without kernel
  // changes.
  WP_MAX_FINALISTS = 2 * WP_LEADERS + 2 * WP_MAX_STRATEGIES,
  WP_MAX_REJECTIONS = 16,  // distinct reasons
  WP_MAX_CANDIDATES = 2 * WP_SEARCH_POINTS,
};

typedef struct {
  const wp_strategy *strategy;
  wp_override override;
  bool changes_kernel;
  double time_us;
  int64_t steps;
  const char *bound;
} wp_candidate;

typedef struct {
  wp_candidate *candidate;
  wp_demand demand;
  wp_comparison comparison;  // with the vendor's plan
} wp_finalist;

// A plan whose full profile is kept.
typedef struct {
  wp_plan plan;
  wp_profile profile;
  wp_counters cores[WP_MAX_CORES];
  wp_demand demand;
} wp_contender;

typedef struct {
  wp_tune_options options;
  bool excludes_vendor;  // the job asks for another strategy, or pins a choice
  wp_contender vendor, best;
  wp_plan fastest;                          // the first finalist's
  wp_finalist finalists[WP_MAX_FINALISTS];  // ranked, once the search is done
  int finalist_count;
  const wp_finalist *advised;  // NULL for the vendor's plan
  wp_candidate *candidates;    // every legal one
  int64_t candidate_count;
  struct {
    const char *rule;
    int64_t count;
  } rejected[WP_MAX_REJECTIONS];
} wp_tuning;

// Picks the candidates that deserve a full profile.
void wp_tuning_choose_finalists(wp_tuning *tuning);

// Ranks the finalists, once they have been compared with the vendor's plan, and sets `advised`.
void wp_tuning_advise(wp_tuning *tuning);

void wp_tuning_write(const wp_tuning *tuning, wp_writer *out);
