#include "emulator/model/calibration/leeway.h"

#include <math.h>

#define FIRST_DEVIATIONS 2.0
#define TELLING_COST 2.0  // a rise of two standard deviations
#define GROWTH 1.4
#define MOST_BEYOND_RANGE 3.0

// The far end of the constant's range, or somewhat beyond a value that has left it.
static double room_of(const wp_leeway *leeway) {
  const int i = leeway->constant;
  const wp_fit *fit = leeway->fit;
  const wp_bounds *plausible = &fit->sample.prior->plausible;
  const double place = fit->best.point.of[i];
  const double to_range = leeway->is_upward ? plausible->high.of[i] - place : place - plausible->low.of[i];
  const double to_box = leeway->is_upward ? fit->box.high.of[i] - place : place - fit->box.low.of[i];
  return fmin(fmax(to_range, MOST_BEYOND_RANGE), to_box);
}

static void try_distance(wp_leeway *leeway, double distance, const wp_point *start) {
  const int i = leeway->constant;
  const wp_fit *fit = leeway->fit;
  leeway->distance = fmin(distance, room_of(leeway));
  const double place = fit->best.point.of[i] + (leeway->is_upward ? leeway->distance : -leeway->distance);
  wp_point *end = leeway->is_upward ? &leeway->box.high : &leeway->box.low;
  end->of[i] = place;
  // If this constant had to leave its range, another might have instead.
  const wp_prior *prior = fit->sample.prior;
  wp_bounds pinned = fit->box.high.of[i] > prior->plausible.high.of[i] ? prior->allowed : fit->box;
  pinned.low.of[i] = pinned.high.of[i] = place;
  wp_descent_begin(&leeway->descent, &fit->sample, &pinned, start, fit->noise);
}

static void begin_side(wp_leeway *leeway) {
  const int i = leeway->constant;
  try_distance(leeway, FIRST_DEVIATIONS * sqrt(leeway->covariance.rows[i].of[i]), &leeway->fit->best.point);
}

void wp_leeway_begin(wp_leeway *leeway, const wp_fit *fit) {
  *leeway = (wp_leeway){.fit = fit};
  wp_optimum_covariance(&fit->best, &fit->box, &leeway->covariance);
  begin_side(leeway);
}

// What was believed of this constant may speak for a move but not against it, or its range would shrink
// without any evidence.
static bool times_object(const wp_leeway *leeway) {
  const int i = leeway->constant;
  const wp_prior *prior = leeway->fit->sample.prior;
  const wp_optimum *fitted = &leeway->fit->best;
  const wp_optimum *moved = &leeway->descent.best;
  const double own =
      wp_prior_cost(prior, i, moved->point.of[i]) - wp_prior_cost(prior, i, fitted->point.of[i]);
  return moved->cost - fitted->cost - fmax(own, 0) >= TELLING_COST;
}

bool wp_leeway_advance(wp_leeway *leeway, int64_t until_ns) {
  do {
    if (!wp_descent_advance(&leeway->descent, until_ns)) return false;
    if (leeway->distance < room_of(leeway) && !times_object(leeway)) {
      const wp_point reached = leeway->descent.best.point;
      try_distance(leeway, GROWTH * leeway->distance, &reached);
    } else {
      if (leeway->is_upward) leeway->constant++;
      if (leeway->constant == WP_CONSTANT_COUNT) return true;
      leeway->is_upward = !leeway->is_upward;
      begin_side(leeway);
    }
  } while (wp_now_ns() < until_ns);
  return false;
}
