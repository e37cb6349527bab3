// Everything that a job can name.
#pragma once

#include "emulator/ops/plan.h"

extern const char *const wp_revision_names[WP_REVISION_COUNT];

// NULL past the last.
const wp_operator *wp_operator_at(int row);

// The operator that the job names, or NULL.
const wp_operator *wp_operator_for(const wp_job *job, wp_error *error);

static inline wp_names wp_operator_keys(const wp_operator *op) {
  return wp_names_until_null(op->keys, wp_job_keys.count);
}

static inline bool wp_operator_takes(const wp_operator *op, const wp_job_key *key) {
  return !key->per_operator || wp_name_find(wp_operator_keys(op), key->name) >= 0;
}

// An operator's planners for one chip. The first is the default.
typedef struct {
  int count;
  const wp_planner *of[WP_REVISION_COUNT];
} wp_planners;

wp_planners wp_planners_on(const wp_operator *op, const wp_chip *chip);

// The operator's planner of that revision for the chip, or its default if `revision` is empty; or NULL.
const wp_planner *wp_planner_for(const wp_operator *op, const wp_chip *chip, const char *revision,
                                 wp_error *error);

// Of any operator, in any revision.
bool wp_is_strategy_name(const char *name);

// Adds `roles` to the map that is open, if the operator's inputs are not all plain data.
void wp_operator_write_roles(const wp_operator *op, wp_writer *out);

// NULL if the strategy has no tiling data.
const wp_tiling_form *wp_strategy_form(const wp_strategy *strategy, const wp_planner *planner);
