#include "tests/bench/estimate/trials.h"

#include <math.h>

enum { ROUNDS = 12, STEPS = 200 };

const wp_constant fitted_constants[FITTED_COUNT] = {WP_FETCH_LATENCY, WP_SECTOR_LATENCY,
                                                    WP_SECTOR_READ_CYCLES, WP_SECTOR_WRITE_CYCLES};

// Errors are not squared, so that records which the model cannot express pull little.
static double loss_of(const trial *const *trials, int count, const wp_timing *timing) {
  double loss = 0;
  for (int i = 0; i < count; i++) loss += fabs(log(estimate_of(trials[i], timing) / trials[i]->measured_us));
  return loss;
}

// Scans one constant's range at a time.
wp_timing fit_timing(const trial *const *trials, int count) {
  const wp_device *device = &trials[0]->demand.launch.device;
  wp_timing best = wp_timing_in(device, &(wp_scenario){0});
  for (int i = 0; i < FITTED_COUNT; i++) {
    const wp_constant_range range = wp_range_of(device, fitted_constants[i]);
    best.of[fitted_constants[i]] = sqrt(range.low * range.high);
  }
  double least_loss = loss_of(trials, count, &best);
  for (int scan = 0; scan < ROUNDS * FITTED_COUNT; scan++) {
    const wp_constant constant = fitted_constants[scan % FITTED_COUNT];
    const wp_constant_range range = wp_range_of(device, constant);
    for (int step = 0; step <= STEPS; step++) {
      wp_timing tried = best;
      tried.of[constant] = range.low * pow(range.high / range.low, (double)step / STEPS);
      const double loss = loss_of(trials, count, &tried);
      if (loss >= least_loss) continue;
      least_loss = loss;
      best = tried;
    }
  }
  return best;
}
