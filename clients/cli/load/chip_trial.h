// The test of one variant under --no-run: its thresholds and its ramp judge the estimated chips.
#pragma once

#include "clients/cli/load/forecast.h"

// One entry of `runs`, with the thresholds that it broke in `violations`. `curve` is the forecast's. NULL if
// memory ran out.
json_t *wp_chip_trial_run(const wp_forecast *forecast, const json_t *curve);
