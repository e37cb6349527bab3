#include "emulator/model/calibration/prior.h"

#include <math.h>

#include "emulator/model/calibration/random.h"

#define LEAST_SCALE 0.12  // even a published figure may not be that of the user's chip
#define MOST_SCALE 0.7
#define MOST_FACTOR 100.0  // by which a fit may pass the end of a range
#define FAR_COST 5.0       // of each further factor of e, far from a range
#define NUDGE 1e-3

static double place_of(const wp_prior *prior, wp_constant constant, double value) {
  const double shift = prior->shift[constant];
  return log((value + shift) / (prior->ranges[constant].value + shift)) / prior->scale[constant];
}

static void init_constant(wp_prior *prior, const wp_device *device, wp_constant i) {
  const wp_constant_range range = wp_range_of(device, i);
  prior->ranges[i] = range;
  prior->scale[i] = 1;
  if (range.high == 0 || (device->constants.of[i].given && device->constants.ranges.of[i].high == 0)) return;
  prior->shift[i] = range.low > 0 ? 0 : range.high / 2;
  const double reach = fmax(-place_of(prior, i, range.low), place_of(prior, i, range.high));
  prior->scale[i] = fmin(fmax(reach / 2, LEAST_SCALE), MOST_SCALE);
  prior->plausible.low.of[i] = place_of(prior, i, range.low);
  prior->plausible.high.of[i] = place_of(prior, i, range.high);
  const wp_interval limits = wp_constant_limits(i);
  prior->allowed.low.of[i] = place_of(prior, i, fmax(range.low / MOST_FACTOR, limits.low));
  prior->allowed.high.of[i] = place_of(prior, i, fmin(range.high * MOST_FACTOR, limits.high));
}

void wp_prior_init(wp_prior *prior, const wp_device *device) {
  *prior = (wp_prior){0};
  for (int i = 0; i < WP_CONSTANT_COUNT; i++) init_constant(prior, device, i);
}

double wp_prior_value(const wp_prior *prior, wp_constant constant, double place) {
  const double usual = prior->ranges[constant].value;
  return fmax(usual + (usual + prior->shift[constant]) * expm1(place * prior->scale[constant]), 0);
}

double wp_prior_draw(const wp_prior *prior, wp_constant constant, uint64_t *random) {
  const double low = prior->plausible.low.of[constant];
  return low + wp_random_share(random) * (prior->plausible.high.of[constant] - low);
}

double wp_prior_cost(const wp_prior *prior, wp_constant constant, double place) {
  const double slope = FAR_COST * prior->scale[constant];
  return slope * (hypot(slope, place) - slope);
}

double wp_prior_weight(const wp_prior *prior, wp_constant constant, double place) {
  const double slope = FAR_COST * prior->scale[constant];
  return slope / hypot(slope, place);
}

wp_probe wp_probe_at(const wp_prior *prior, const wp_point *point) {
  wp_probe probe;
  for (int i = 0; i < WP_CONSTANT_COUNT; i++) {
    const bool moves = prior->allowed.low.of[i] < prior->allowed.high.of[i];
    probe.timing.of[i] = wp_prior_value(prior, i, point->of[i]);
    probe.nudged.of[i] = moves ? wp_prior_value(prior, i, point->of[i] + NUDGE) : probe.timing.of[i];
  }
  return probe;
}

wp_point wp_slopes_of(const wp_demand *demand, const wp_probe *probe) {
  wp_point slopes;
  wp_timing timing = probe->timing;
  const double time_us = wp_time_with(demand, &timing);
  for (int i = 0; i < WP_CONSTANT_COUNT; i++) {
    timing.of[i] = probe->nudged.of[i];
    slopes.of[i] = time_us > 0 ? (wp_time_with(demand, &timing) / time_us - 1) / NUDGE : 0;
    timing.of[i] = probe->timing.of[i];
  }
  return slopes;
}
