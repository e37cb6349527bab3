// Fits the SIMT unit's constants to trials.
#pragma once

#include "tests/bench/estimate/trials.h"

enum { FITTED_COUNT = 4 };
extern const wp_constant fitted_constants[FITTED_COUNT];

// Each of those starts at the middle of its range, so that its usual value tells the fit nothing.
wp_timing fit_timing(const trial *const *trials, int count);
