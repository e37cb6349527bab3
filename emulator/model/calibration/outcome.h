// What a fit says of each constant.
#pragma once

#include "emulator/model/calibration/leeway.h"

// The fitted values, rounded as they are written.
wp_timing wp_outcome_timing(const wp_leeway *leeway);

// Adds `constants`, as a job takes them, and `fitted` to the map that is open.
void wp_outcome_write(const wp_leeway *leeway, wp_writer *out);
