// Whether one way of doing some work is faster than another, under every plausible set of timing constants.
#pragma once

#include "emulator/model/estimate.h"

// Launches whose weighted times add up.
typedef struct {
  const wp_demand *demands;
  const double *weights;  // NULL for ones
  int count;
} wp_weighted_demands;

wp_time_range wp_weighted_range(wp_weighted_demands workload);

// Each family of chips has constants of its own.
typedef struct {
  wp_scenario of[WP_FAMILIES];
} wp_scenarios;

typedef enum {
  WP_SAME,  // within 3%
  WP_BETTER,
  WP_WORSE,
  WP_UNDECIDED,  // some plausible constants reverse it
} wp_verdict_kind;

typedef struct {
  wp_verdict_kind verdict;
  double speedup;  // the baseline's time over the candidate's
  // If it is undecided: the constant that does most to reverse it, and whether it needs no other.
  wp_constant constant;
  double usual_value, reversing_value;
  bool reverses_alone;
  const char *chip;  // whose constant it is, if the workloads have two families
  wp_scenarios reversal;
} wp_comparison;

// Looks for a reversal, by moving one constant at a time from several starts. It owns nothing.
typedef struct {
  wp_comparison result;
  wp_weighted_demands faster, slower;
  enum { WP_COMPARED, WP_TRYING_EACH_ALONE, WP_DESCENDING, WP_BLAMING } stage;  // zeroed, it is idle
  bool has_family[WP_FAMILIES], has_two_families;
  int start, sweep, family, constant;
  bool has_moved;  // in this sweep
  wp_scenarios scenario;
  double lead;  // of the faster, as a ratio, in the best scenario so far
} wp_comparer;

// The workloads' arrays must last until it is done.
void wp_comparer_begin(wp_comparer *comparer, wp_weighted_demands baseline, wp_weighted_demands candidate);

// True once `result` is set.
bool wp_comparer_advance(wp_comparer *comparer, int64_t until_ns);

// For one launch each, which takes a millisecond or two.
wp_comparison wp_compare_launches(const wp_demand *baseline, const wp_demand *candidate);

// Adds `speedup` and `verdict` to the map that is open, and `decided_by` if it is undecided.
void wp_comparison_write(const wp_comparison *comparison, wp_writer *out);
enum { WP_COMPARISON_ENTRIES = 9 };

// As wp_comparison_write, with `keep` for what is no better than the vendor's.
void wp_advice_write(const wp_comparison *comparison, wp_writer *out);

static inline bool wp_gains(const wp_comparison *comparison) {
  return comparison->speedup > 1 && comparison->verdict != WP_SAME;
}

// 0 for no gain. One that holds under all plausible constants ranks above a greater one that may not.
static inline int wp_gain_rank(const wp_comparison *comparison) {
  if (comparison->verdict == WP_BETTER) return 2;
  return wp_gains(comparison) ? 1 : 0;
}
