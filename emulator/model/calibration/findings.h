// What a calibration found, and its report.
#pragma once

#include "emulator/model/calibration/leeway.h"

// A job's estimates.
typedef struct {
  double before_us;
  double held_out_us;  // by a fit that left the job out
} wp_prediction;

typedef struct {
  const wp_measurements *given;
  const wp_demand *demands;
  const wp_prediction *predictions;
  int folds;
  const wp_leeway *leeway;  // of the fit to all jobs
  double *scratch;          // a number for each job
} wp_findings;

// Adds the fields of a `calibrate` reply to the map that is open.
void wp_findings_write(const wp_findings *findings, wp_writer *out);
int64_t wp_findings_bytes(int job_count);  // at most, on the wire

// The number that this share of `values` do not pass. It sorts them.
double wp_quantile(double *values, int count, double share);
