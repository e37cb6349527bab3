// The likeliest constants for a sample. The estimate takes the longest of several times, so its cost has many
// valleys, and the fit descends from many starts.
#pragma once

#include "emulator/model/calibration/descent.h"

// It owns nothing.
typedef struct {
  wp_optimum best;
  double noise;   // as the errors show it
  wp_bounds box;  // holds each constant to its range, unless the times insist that it leave
  wp_fit_sample sample;
  int start;
  int returning;  // after the last start: the constant that is tried back in its range
  uint64_t random;
  wp_descent descent;
} wp_fit;

void wp_fit_begin(wp_fit *fit, const wp_fit_sample *sample);

// True once the first three fields are final.
bool wp_fit_advance(wp_fit *fit, int64_t until_ns);
