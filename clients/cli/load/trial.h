// The test of one variant on this host: a warm-up, then one measurement or a ramp of them.
#pragma once

#include "clients/cli/load/forecast.h"

// One entry of `runs`, with the thresholds that it broke in `violations`. NULL if memory ran out.
json_t *wp_trial_run(const wp_forecast *forecast, const wp_mix *mix, wp_ending *ending);
