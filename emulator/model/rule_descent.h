// Proposes settings of a planner's rules. It starts at the vendor's, and takes the best move of one rule or,
// where none helps, of two: a job changes its strategy only once every threshold in its way has moved.
#pragma once

#include "emulator/ops/plan.h"

enum { WP_MAX_RULE_KNOBS = sizeof(wp_rules) / sizeof(wp_number) };

// Each choice indexes a knob's values.
typedef struct {
  uint8_t of[WP_MAX_RULE_KNOBS];
} wp_rule_choices;

typedef struct {
  const wp_planner *planner;
  int count;
  const wp_job_key *keys[WP_MAX_RULE_KNOBS];
  const wp_rule_range *ranges[WP_MAX_RULE_KNOBS];
  wp_knob knobs[WP_MAX_RULE_KNOBS];
  wp_rule_choices vendor;
} wp_rule_space;

// The rules of the planner that none of its jobs gives. `space` starts zeroed.
void wp_rule_space_describe(wp_rule_space *space, const wp_planner *planner,
                            const wp_rule_workload *workload);

// Gives the job those of the choices that are not the vendor's.
void wp_rule_space_apply(const wp_rule_space *space, const wp_rule_choices *choices, wp_job *job);

typedef struct {
  const wp_rule_space *space;
  wp_rule_choices centre, proposal, best;
  double least_cost;
  int move;
} wp_rule_descent;

// The first proposal is the vendor's.
void wp_rule_descent_begin(wp_rule_descent *descent, const wp_rule_space *space);

// Takes the proposal's total time, or infinity, and makes the next. False once `best` is final.
bool wp_rule_descent_advance(wp_rule_descent *descent, double total_us);
