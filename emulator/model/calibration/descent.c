#include "emulator/model/calibration/descent.h"

#include <math.h>

enum { MOST_STEPS = 60, JOBS_BETWEEN_CLOCKS = 32 };
#define FREEDOM 3.0      // of Student's distribution
#define LEAST_GAIN 5e-3  // of a step that is worth another
#define LEAST_US 1e-9
#define MOST_DAMPING 1e5

static void begin_pass(wp_descent *descent, const wp_point *point, bool is_trying) {
  descent->is_trying = is_trying;
  descent->next_job = 0;
  descent->found = (wp_optimum){.point = *point};
  for (int i = 0; i < WP_CONSTANT_COUNT; i++) {
    double *place = &descent->found.point.of[i];
    *place = fmin(fmax(*place, descent->box.low.of[i]), descent->box.high.of[i]);
    descent->found.cost += wp_prior_cost(descent->sample.prior, i, *place);
  }
  descent->probe = wp_probe_at(descent->sample.prior, &descent->found.point);
}

void wp_descent_begin(wp_descent *descent, const wp_fit_sample *sample, const wp_bounds *box,
                      const wp_point *start, double noise) {
  *descent =
      (wp_descent){.best.cost = INFINITY, .sample = *sample, .box = *box, .noise = noise, .damping = 1};
  begin_pass(descent, start, false);
}

static void add_job(wp_descent *descent, int job) {
  const wp_fit_sample *sample = &descent->sample;
  if (sample->folds > 0 && job % sample->folds == sample->fold) return;
  wp_optimum *found = &descent->found;
  const double time_us = fmax(wp_time_with(&sample->demands[job], &descent->probe.timing), LEAST_US);
  const double error = log(time_us) - log(sample->measured_us[job]);
  const double variance = descent->noise * descent->noise;
  const double misfit = (FREEDOM + 1) / 2 * log1p(error * error / variance / FREEDOM);
  found->misfit += misfit;
  found->cost += misfit;
  if (descent->is_trying) return;
  const double weight = (FREEDOM + 1) / (FREEDOM + error * error / variance);
  const wp_point slopes = wp_slopes_of(&sample->demands[job], &descent->probe);
  for (int i = 0; i < WP_CONSTANT_COUNT; i++)
    found->gradient.of[i] += weight / variance * error * slopes.of[i];
  wp_matrix_add_square(&found->curvature, &slopes, weight / variance);
  found->squares += weight * error * error;
  found->count++;
}

// A constant that presses against the box stays there.
static void try_step(wp_descent *descent) {
  const wp_optimum *best = &descent->best;
  wp_matrix system = best->curvature;
  wp_point downhill;
  for (int i = 0; i < WP_CONSTANT_COUNT; i++) {
    const double place = best->point.of[i];
    const double weight = wp_prior_weight(descent->sample.prior, i, place);
    system.rows[i].of[i] += weight + descent->damping;
    downhill.of[i] = -best->gradient.of[i] - weight * place;
    const bool has_room =
        downhill.of[i] < 0 ? place > descent->box.low.of[i] : place < descent->box.high.of[i];
    if (has_room) continue;
    wp_matrix_isolate(&system, i);
    downhill.of[i] = 0;
  }
  wp_matrix_factor(&system);
  wp_point next = wp_matrix_solve(&system, downhill);
  for (int i = 0; i < WP_CONSTANT_COUNT; i++) next.of[i] += best->point.of[i];
  begin_pass(descent, &next, true);
}

// False if the descent is over.
static bool begin_next_pass(wp_descent *descent) {
  const double gain = descent->best.cost - descent->found.cost;
  if (!descent->is_trying) {
    descent->best = descent->found;
    descent->damping /= 4;
    if (gain < LEAST_GAIN || ++descent->steps == MOST_STEPS) return false;
  } else if (gain > 0) {
    const wp_point reached = descent->found.point;
    begin_pass(descent, &reached, false);
    return true;
  } else {
    descent->damping = fmax(8 * descent->damping, 1);
    if (descent->damping > MOST_DAMPING) return false;
  }
  try_step(descent);
  return true;
}

bool wp_descent_advance(wp_descent *descent, int64_t until_ns) {
  do {
    const int64_t end = wp_min(descent->next_job + JOBS_BETWEEN_CLOCKS, descent->sample.count);
    while (descent->next_job < end) add_job(descent, descent->next_job++);
    if (end == descent->sample.count && !begin_next_pass(descent)) return true;
  } while (wp_now_ns() < until_ns);
  return false;
}

void wp_optimum_covariance(const wp_optimum *optimum, const wp_bounds *box, wp_matrix *covariance) {
  wp_matrix precision = optimum->curvature;
  for (int i = 0; i < WP_CONSTANT_COUNT; i++) {
    precision.rows[i].of[i] += 1;
    if (box->low.of[i] == box->high.of[i]) wp_matrix_isolate(&precision, i);
  }
  wp_matrix_factor(&precision);
  for (int i = 0; i < WP_CONSTANT_COUNT; i++) {
    wp_point unit = {0};
    unit.of[i] = 1;
    covariance->rows[i] = wp_matrix_solve(&precision, unit);
  }
}
