// The jobs of a workload that have been timed on a chip.
#pragma once

#include "clients/cli/workload/session_jobs.h"

// The parameters of a `calibrate`, or NULL. Jobs without `measured_us` are left out.
json_t *wp_measurements_of(const wp_workload *workload, wp_error *error);

// Where each of those jobs was written, for wp_session_place_failure.
json_t *wp_measurements_places(const wp_workload *workload);

// Gives each job of the reply its label as a name, and warns of those that were left out.
void wp_measurements_annotate(const wp_workload *workload, json_t *calibration);
