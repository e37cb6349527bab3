// From one start to the nearest constants that best explain measured times, by Levenberg and Marquardt's
// method. Errors are ratios, and follow Student's distribution, so a wild one has little pull.
#pragma once

#include "emulator/model/calibration/matrix.h"

// With `folds` above 0, every job whose number leaves the remainder `fold` is left out.
typedef struct {
  const wp_prior *prior;
  const wp_demand *demands;
  const double *measured_us;
  int count;
  int fold, folds;
} wp_fit_sample;

typedef struct {
  wp_point point;
  double cost;          // how unlikely the times and the point are together, as a negative logarithm
  double misfit;        // the times' part of that
  double squares;       // of the errors, each with the weight that it has in the fit
  int count;            // of those errors
  wp_point gradient;    // of the misfit
  wp_matrix curvature;  // of the same
} wp_optimum;

// It owns nothing.
typedef struct {
  wp_optimum best;
  wp_fit_sample sample;
  wp_bounds box;
  double noise;  // a typical error
  double damping;
  int steps;
  // A pass over the jobs either tries a step, or takes the slopes at the end of a good one.
  bool is_trying;
  int next_job;
  wp_optimum found;
  wp_probe probe;
} wp_descent;

void wp_descent_begin(wp_descent *descent, const wp_fit_sample *sample, const wp_bounds *box,
                      const wp_point *start, double noise);

// True once `best` is final.
bool wp_descent_advance(wp_descent *descent, int64_t until_ns);

// How uncertain the point is near an optimum, going by the slopes there. What the box fixes takes no part.
void wp_optimum_covariance(const wp_optimum *optimum, const wp_bounds *box, wp_matrix *covariance);
