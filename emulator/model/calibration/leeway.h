// How far each constant can move from a fit, while the others make up for it, before the times object. Slopes
// alone would not tell: a constant stops mattering where its pipe stops being the longest.
#pragma once

#include "emulator/model/calibration/fit.h"

// It owns nothing.
typedef struct {
  wp_bounds box;  // the result
  wp_matrix covariance;
  const wp_fit *fit;
  int constant;  // that is being moved, first downward
  bool is_upward;
  double distance;
  wp_descent descent;
} wp_leeway;

// The fit must be finished, and last until this is.
void wp_leeway_begin(wp_leeway *leeway, const wp_fit *fit);

// True once `box` is final.
bool wp_leeway_advance(wp_leeway *leeway, int64_t until_ns);
