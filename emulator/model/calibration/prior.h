// What is believed of the constants before any job is timed, and the coordinates in which they are fitted.
#pragma once

#include "emulator/model/estimate.h"

// For each constant, how far it is from its usual value: on a logarithmic scale, on which its range reaches
// to about 2.
typedef struct {
  double of[WP_CONSTANT_COUNT];
} wp_point;

typedef struct {
  wp_point low, high;
} wp_bounds;

typedef struct {
  wp_constant_range ranges[WP_CONSTANT_COUNT];
  double shift[WP_CONSTANT_COUNT];  // added before the logarithm, where a range reaches 0
  double scale[WP_CONSTANT_COUNT];
  wp_bounds plausible;
  wp_bounds allowed;  // far wider, but a constant that is given without a range stays as it is
} wp_prior;

void wp_prior_init(wp_prior *prior, const wp_device *device);

double wp_prior_value(const wp_prior *prior, wp_constant constant, double place);

// A place in the constant's range.
double wp_prior_draw(const wp_prior *prior, wp_constant constant, uint64_t *random);

// How unlikely a place is, as a negative logarithm. Far out it grows only linearly, so that data can move a
// constant from its range; and as fast for each, since a range that is wrong says nothing of by how much.
double wp_prior_cost(const wp_prior *prior, wp_constant constant, double place);
double wp_prior_weight(const wp_prior *prior, wp_constant constant, double place);  // its slope, over `place`

// The constants at a point, and each of them a little further on.
typedef struct {
  wp_timing timing, nudged;
} wp_probe;

wp_probe wp_probe_at(const wp_prior *prior, const wp_point *point);

// How the logarithm of the estimate changes with each coordinate.
wp_point wp_slopes_of(const wp_demand *demand, const wp_probe *probe);
