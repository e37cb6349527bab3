#include "emulator/model/calibration/outcome.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define SETTLED_WIDTH 0.3  // as a logarithm: about 15% either way
#define SETTLED_SHARE 0.5  // of the width of its range
#define SETTLED_VARIANCE 0.5
#define LEAST_CURVATURE 0.01   // of a constant that shows in the times at all
#define TELLING_CURVATURE 3.0  // of one that they would settle if the others were known
#define LEAST_CORRELATION 0.3

typedef enum { FIXED, SETTLED, TIED, WEAK, UNSEEN } standing;
static const char *const standing_names[] = {
    [FIXED] = "fixed", [SETTLED] = "settled", [TIED] = "tied", [WEAK] = "weak", [UNSEEN] = "unseen"};

// To four digits, which must not take it out of its range.
static double value_at(const wp_leeway *leeway, wp_constant constant, const wp_point *point) {
  const wp_constant_range *range = &wp_prior_of(leeway->fit)->ranges[constant];
  const double value = wp_prior_value(wp_prior_of(leeway->fit), constant, point->of[constant]);
  const double marks[] = {range->value, range->low, range->high};
  for (int i = 0; i < WP_COUNT(marks); i++) {
    if (fabs(value - marks[i]) <= 1e-3 * marks[i] + 1e-12) return marks[i];
  }
  char digits[32];
  snprintf(digits, sizeof digits, "%.4g", value);
  return strtod(digits, NULL);
}

wp_timing wp_outcome_timing(const wp_leeway *leeway) {
  wp_timing timing;
  for (int i = 0; i < WP_CONSTANT_COUNT; i++) timing.of[i] = value_at(leeway, i, &leeway->fit->best.point);
  return timing;
}

static bool move_together(const wp_leeway *leeway, int a, int b) {
  const wp_point *rows = leeway->covariance.rows;
  return a != b && fabs(rows[a].of[b]) >= LEAST_CORRELATION * sqrt(rows[a].of[a] * rows[b].of[b]);
}

static double width_of(const wp_bounds *box, int constant) {
  return box->high.of[constant] - box->low.of[constant];
}

static standing standing_of(const wp_leeway *leeway, int i) {
  const wp_prior *prior = wp_prior_of(leeway->fit);
  const double curvature = leeway->fit->best.curvature.rows[i].of[i];
  const double width = width_of(&leeway->box, i);
  if (width == 0) return FIXED;
  if (leeway->covariance.rows[i].of[i] <= SETTLED_VARIANCE &&
      width <= fmax(SETTLED_WIDTH / prior->scale[i], SETTLED_SHARE * width_of(&prior->plausible, i)))
    return SETTLED;
  for (int other = 0; other < WP_CONSTANT_COUNT && curvature >= TELLING_CURVATURE; other++) {
    if (move_together(leeway, i, other)) return TIED;
  }
  return curvature < LEAST_CURVATURE ? UNSEEN : WEAK;
}

static void write_row(const wp_leeway *leeway, int i, wp_writer *out) {
  const standing status = standing_of(leeway, i);
  out->begin_map(out, NULL);
  out->text(out, "constant", wp_name_at(wp_constant_keys, i));
  out->text(out, "status", standing_names[status]);
  out->real(out, "before", wp_prior_of(leeway->fit)->ranges[i].value);
  out->real(out, "value", value_at(leeway, i, &leeway->fit->best.point));
  out->real(out, "low", value_at(leeway, i, &leeway->box.low));
  out->real(out, "high", value_at(leeway, i, &leeway->box.high));
  out->begin_list(out, "moves_with");
  for (int other = 0; other < WP_CONSTANT_COUNT && status == TIED; other++) {
    if (move_together(leeway, i, other)) out->text(out, NULL, wp_name_at(wp_constant_keys, other));
  }
  out->end(out);
  out->end(out);
}

static bool chip_has(const wp_leeway *leeway, int i) {
  return wp_prior_of(leeway->fit)->ranges[i].evidence != WP_ABSENT;
}

void wp_outcome_write(const wp_leeway *leeway, wp_writer *out) {
  wp_job job = {.constants.ranges.given = true};
  for (int i = 0; i < WP_CONSTANT_COUNT; i++) {
    job.constants.of[i] = (wp_real){chip_has(leeway, i), value_at(leeway, i, &leeway->fit->best.point)};
    if (width_of(&wp_prior_of(leeway->fit)->allowed, i) == 0) continue;
    job.constants.ranges.of[i] =
        (wp_interval){value_at(leeway, i, &leeway->box.low), value_at(leeway, i, &leeway->box.high)};
  }
  wp_job_write(&job, out);
  out->begin_list(out, "fitted");
  for (int i = 0; i < WP_CONSTANT_COUNT; i++) {
    if (chip_has(leeway, i)) write_row(leeway, i, out);
  }
  out->end(out);
}
