#include "emulator/model/calibration/fit.h"

#include <math.h>

#include "emulator/model/calibration/random.h"

// A round has one level of noise. Its first start is the best point so far.
enum { ROUNDS = 4, ROUND_STARTS = 6, STARTS = ROUNDS * ROUND_STARTS + 1 };
#define FIRST_NOISE 0.15
#define INSISTING_COST 3.0  // a rise that noise seldom gives for any of the constants
#define LEAST_NOISE 0.01
// A few jobs can be fitted exactly, so the noise is judged as if there were these too.
#define SUPPOSED_JOBS 3.0
#define SUPPOSED_NOISE 0.05

void wp_fit_begin(wp_fit *fit, const wp_fit_sample *sample) {
  *fit = (wp_fit){.noise = FIRST_NOISE, .box = sample->prior->allowed, .sample = *sample, .returning = -1};
  wp_descent_begin(&fit->descent, sample, &fit->box, &fit->best.point, fit->noise);
}

// Each constant that the times settle takes up one of them.
static double noise_of(const wp_fit *fit) {
  wp_matrix covariance;
  wp_optimum_covariance(&fit->best, &fit->box, &covariance);
  double spare_jobs = fit->best.count;
  for (int i = 0; i < WP_CONSTANT_COUNT; i++) spare_jobs -= 1 - covariance.rows[i].of[i];
  const double squares = fit->best.squares + SUPPOSED_JOBS * SUPPOSED_NOISE * SUPPOSED_NOISE;
  return fmax(sqrt(squares / (spare_jobs + SUPPOSED_JOBS)), LEAST_NOISE);
}

// Starts take turns to draw all of the constants anew, and half of them.
static void begin_start(wp_fit *fit) {
  const bool begins_round = fit->start % ROUND_STARTS == 0;
  if (begins_round) fit->noise = noise_of(fit);
  wp_point start = fit->best.point;
  for (int i = 0; i < WP_CONSTANT_COUNT && !begins_round; i++) {
    if (fit->start % 2 == 1 || wp_random_below(&fit->random, 2) == 1)
      start.of[i] = wp_prior_draw(fit->sample.prior, i, &fit->random);
  }
  wp_descent_begin(&fit->descent, &fit->sample, &fit->box, &start, fit->noise);
}

static void confine(wp_bounds *box, const wp_bounds *plausible, int constant) {
  box->low.of[constant] = plausible->low.of[constant];
  box->high.of[constant] = plausible->high.of[constant];
}

// Noise alone moves constants a little way out of their ranges. False if none is left to try.
static bool begin_return(wp_fit *fit) {
  const wp_bounds *plausible = &fit->sample.prior->plausible;
  const double *place = fit->best.point.of;
  int next = -1;
  for (int i = WP_CONSTANT_COUNT - 1; i > fit->returning; i--) {
    if (place[i] < plausible->low.of[i] || place[i] > plausible->high.of[i]) {
      next = i;
    } else {
      confine(&fit->box, plausible, i);
    }
  }
  if (next < 0) return false;
  fit->returning = next;
  wp_bounds box = fit->box;
  confine(&box, plausible, next);
  wp_descent_begin(&fit->descent, &fit->sample, &box, &fit->best.point, fit->noise);
  return true;
}

static bool is_improvement(const wp_fit *fit) {
  const wp_optimum *found = &fit->descent.best;
  if (fit->start < STARTS) return fit->start % ROUND_STARTS == 0 || found->cost < fit->best.cost;
  return fmin(found->cost - fit->best.cost, found->misfit - fit->best.misfit) < INSISTING_COST;
}

// False if the fit is over.
static bool take_descent(wp_fit *fit) {
  if (is_improvement(fit)) {
    fit->best = fit->descent.best;
    fit->box = fit->descent.box;
  }
  if (++fit->start >= STARTS) return begin_return(fit);
  begin_start(fit);
  return true;
}

bool wp_fit_advance(wp_fit *fit, int64_t until_ns) {
  do {
    if (wp_descent_advance(&fit->descent, until_ns) && !take_descent(fit)) return true;
  } while (wp_now_ns() < until_ns);
  return false;
}
