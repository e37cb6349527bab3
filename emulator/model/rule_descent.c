#include "emulator/model/rule_descent.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// A rule is worth changing only for this share of the time, and then by no more than it takes.
#define COST_OF_A_CHANGE 0.005
#define COST_OF_A_STEP 1e-6

enum { MOST_VALUES = 16 };

// In a pair, a rule moves by this many values, as far as it has them.
static const int leaps[] = {-MOST_VALUES, -2, 2, MOST_VALUES};
enum { LEAPS = WP_COUNT(leaps) };

static bool is_pinned(const wp_job_key *key, const wp_planner *planner, const wp_rule_workload *workload) {
  for (int i = 0; i < workload->count; i++) {
    if (workload->plans[i]->planner == planner && wp_job_gives(&workload->plans[i]->job, key)) return true;
  }
  return false;
}

void wp_rule_space_describe(wp_rule_space *space, const wp_planner *planner,
                            const wp_rule_workload *workload) {
  space->planner = planner;
  for (const wp_rule_range *range = planner->rule_ranges; range->name; range++) {
    const wp_job_key *key = wp_key_named(wp_rule_keys, range->name);
    const wp_number *own =
        (const wp_number *)((const char *)&planner->rules + key->offset - offsetof(wp_job, rules));
    if (!own->given || is_pinned(key, planner, workload)) continue;
    if (range->changes_kernel && !workload->kernel_changes) continue;
    wp_knob *knob = &space->knobs[space->count];
    wp_knob_add(knob, own->value);
    if (range->from_zero) wp_knob_add(knob, 0);
    for (int64_t value = range->least; value <= range->most; value *= 2) wp_knob_add(knob, value);
    assert(knob->count <= MOST_VALUES);
    while (knob->values[space->vendor.of[space->count]] != own->value) space->vendor.of[space->count]++;
    space->ranges[space->count] = range;
    space->keys[space->count++] = key;
  }
}

void wp_rule_space_apply(const wp_rule_space *space, const wp_rule_choices *choices, wp_job *job) {
  for (int i = 0; i < space->count; i++) {
    if (choices->of[i] == space->vendor.of[i]) continue;
    *(wp_number *)((char *)job + space->keys[i]->offset) =
        (wp_number){true, space->knobs[i].values[choices->of[i]]};
  }
}

void wp_rule_descent_begin(wp_rule_descent *descent, const wp_rule_space *space) {
  *descent = (wp_rule_descent){space, space->vendor, space->vendor, space->vendor, INFINITY};
}

static double cost_of(const wp_rule_descent *self, double total_us) {
  double share = 1;
  for (int i = 0; i < self->space->count; i++) {
    const int steps = abs(self->proposal.of[i] - self->space->vendor.of[i]);
    if (steps > 0) share += COST_OF_A_CHANGE + steps * COST_OF_A_STEP;
  }
  return total_us * share;
}

static bool set_one(wp_rule_descent *self, int move) {
  const int knob = move / MOST_VALUES;
  self->proposal.of[knob] = (uint8_t)(move % MOST_VALUES);
  return move % MOST_VALUES < self->space->knobs[knob].count;
}

// False if the rule stays where it is.
static bool leap(wp_rule_descent *self, int move) {
  const int knob = move / LEAPS;
  const int from = self->centre.of[knob];
  self->proposal.of[knob] =
      (uint8_t)wp_clamp(from + leaps[move % LEAPS], 0, self->space->knobs[knob].count - 1);
  return self->proposal.of[knob] != from;
}

static bool set_pair(wp_rule_descent *self, int move) {
  const int first = move / (self->space->count * LEAPS);
  const int second = move % (self->space->count * LEAPS);
  return first / LEAPS < second / LEAPS && leap(self, first) && leap(self, second);
}

bool wp_rule_descent_advance(wp_rule_descent *descent, double total_us) {
  const int count = descent->space->count;
  const int singles = count * MOST_VALUES;
  const int moves = singles + count * LEAPS * count * LEAPS;
  const double cost = cost_of(descent, total_us);
  if (cost < descent->least_cost) {
    descent->least_cost = cost;
    descent->best = descent->proposal;
  }
  for (;;) {
    const bool has_gained = memcmp(&descent->best, &descent->centre, sizeof descent->best) != 0;
    if (has_gained && (descent->move == singles || descent->move == moves)) {
      descent->centre = descent->best;
      descent->move = 0;
    }
    if (descent->move == moves) return false;
    const int move = descent->move++;
    descent->proposal = descent->centre;
    if (move < singles ? set_one(descent, move) : set_pair(descent, move - singles)) return true;
  }
}
