// The outcome of a search for better rules, for tune_rules.c and its report.
#pragma once

#include "emulator/model/comparison.h"
#include "emulator/model/rule_trials.h"

typedef struct {
  uint64_t identity;
  const wp_strategy *strategy;
  bool is_own;  // warpool's, where the vendor's is not modelled
} wp_ruled_plan;

// The workload under some rules, from full profiles.
typedef struct {
  wp_demand *demands;        // one for each job
  wp_ruled_plan *plans;      // the same
  wp_comparison comparison;  // with the vendor's rules
} wp_rule_outcome;

// One search may move jobs to other strategies. The other may not, so its gain is likelier to hold.
typedef enum { WP_BOLD, WP_CAUTIOUS, WP_TEMPERS } wp_temper;

// A temper's rules on all jobs, and each job under the rules that were found without its fold.
enum { WP_ON_ALL, WP_HELD_OUT, WP_TESTS };

typedef struct {
  const wp_plan *leader;  // whose planner's rules are searched
  wp_rule_trials trials;
  wp_rule_choices found[WP_TEMPERS][WP_FOLDS + 1];      // without each fold, and last with all
  wp_rule_outcome outcomes[1 + WP_TEMPERS * WP_TESTS];  // the vendor's first
} wp_rule_tuning;

static inline wp_weighted_demands wp_outcome_workload(const wp_rule_tuning *tuning,
                                                      const wp_rule_outcome *outcome) {
  return (wp_weighted_demands){outcome->demands, tuning->trials.workload.weights,
                               tuning->trials.workload.count};
}

void wp_rule_tuning_write(const wp_rule_tuning *tuning, wp_writer *out);
int64_t wp_rule_tuning_report_bytes(int job_count);
