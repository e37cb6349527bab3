#include "emulator/ops/catalog.h"

#include <string.h>

#include "emulator/ops/elementwise/elementwise.h"
#include "emulator/ops/pool/pool.h"

static const wp_operator *const elementwise[] = {&wp_div_operator, &wp_select_operator, &wp_add_operator,
                                                 &wp_maximum_operator};
enum { OPERATORS = WP_POOL_OPERATORS + WP_COUNT(elementwise) };

const char *const wp_revision_names[WP_REVISION_COUNT] = {
    [WP_REVISION_2026_02] = "2026-02", [WP_REVISION_2026_08] = "2026-08"};

// The first is the default.
const wp_operator *wp_operator_at(int row) {
  if (row < WP_POOL_OPERATORS) return &wp_pool_operators[row];
  return row < OPERATORS ? elementwise[row - WP_POOL_OPERATORS] : NULL;
}

const wp_operator *wp_operator_for(const wp_job *job, wp_error *error) {
  const char *names[OPERATORS];
  for (int row = 0; row < OPERATORS; row++) names[row] = wp_operator_at(row)->name;
  int row = wp_word_choose(WP_NAMES(names), "op", job->op, error);
  return row < 0 ? NULL : wp_operator_at(row);
}

wp_planners wp_planners_on(const wp_operator *op, const wp_chip *chip) {
  wp_planners found = {0};
  for (const wp_planner *const *each = op->planners; *each; each++) {
    if (strcmp((*each)->architecture, chip->architecture) == 0) found.of[found.count++] = *each;
  }
  return found;
}

static void refuse_chip(const wp_operator *op, const wp_chip *chip, wp_error *error) {
  wp_error_set(error, WP_INVALID_ARGUMENT, "op is %s, which has no planner for chip %s", op->name,
               chip->name);
  const char *lead = "; that chip runs";
  for (int row = 0; row < OPERATORS; row++) {
    if (wp_planners_on(wp_operator_at(row), chip).count == 0) continue;
    wp_error_append(error, "%s %s", lead, wp_operator_at(row)->name);
    lead = ",";
  }
  wp_mark_unavailable(error, "chip");
}

const wp_planner *wp_planner_for(const wp_operator *op, const wp_chip *chip, const char *revision,
                                 wp_error *error) {
  const wp_planners planners = wp_planners_on(op, chip);
  if (planners.count == 0) {
    refuse_chip(op, chip, error);
    return NULL;
  }
  if (!revision[0]) return planners.of[0];
  int wanted = wp_name_choose(WP_NAMES(wp_revision_names), "revision", revision, error);
  if (wanted < 0) return NULL;
  for (int i = 0; i < planners.count; i++) {
    if (planners.of[i]->revision == (wp_revision)wanted) return planners.of[i];
  }
  wp_error_set(error, WP_INVALID_ARGUMENT, "revision is %s, but %s on %s has only", revision, op->name,
               chip->name);
  for (int i = 0; i < planners.count; i++)
    wp_error_append(error, "%s %s", i == 0 ? "" : ",", wp_revision_names[planners.of[i]->revision]);
  wp_mark_unavailable(error, "revision");
  return NULL;
}

bool wp_is_strategy_name(const char *name) {
  for (int row = 0; row < OPERATORS; row++) {
    for (const wp_planner *const *each = wp_operator_at(row)->planners; *each; each++) {
      if (wp_planner_find(*each, name)) return true;
    }
  }
  return false;
}

const wp_tiling_form *wp_strategy_form(const wp_strategy *strategy, const wp_planner *planner) {
  const wp_tiling_form *found = NULL;
  for (int i = 0; i < WP_COUNT(strategy->forms) && strategy->forms[i]; i++) {
    if (strategy->forms[i]->since <= planner->revision) found = strategy->forms[i];
  }
  return found;
}
