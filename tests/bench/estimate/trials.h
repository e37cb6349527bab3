// Runs what the chip ran in a published measurement.
#pragma once

#include <jansson.h>

#include "emulator/model/estimate.h"

// Starts as zeros.
typedef struct {
  wp_demand demand;
  wp_demand baseline;  // where the measurement is a difference, what was subtracted
  int calls;           // that such a difference was divided by
  const json_t *record;
  double measured_us;
  int kind;
} trial;

// Sets the demands. False if the record is of another kind; any other failure ends the program.
typedef bool trial_runner(const json_t *record, trial *run);

trial_runner run_dma_reads, run_vector_job, run_ub_vector_kernel;
trial_runner run_empty, run_copy, run_add, run_gather, run_sparse_matvec, run_warp_loads, run_transpose;

static inline double estimate_of(const trial *run, const wp_timing *timing) {
  const double time_us = wp_time_with(&run->demand, timing);
  return run->calls ? (time_us - wp_time_with(&run->baseline, timing)) / run->calls : time_us;
}

enum { FITTED_COUNT = 4 };
extern const wp_constant fitted_constants[FITTED_COUNT];

// Fits those, the SIMT unit's. Each starts at the middle of its range, so that its usual value tells the fit
// nothing.
wp_timing fit_timing(const trial *const *trials, int count);
