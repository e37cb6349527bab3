// The test of one variant. Each gives an entry of `runs`, with the thresholds that it broke in `violations`;
// or NULL if memory ran out.
#pragma once

#include "clients/cli/load/forecast.h"

// On this host: a warm-up, then one measurement or a ramp of them.
json_t *wp_trial_run(const wp_chip_forecast *forecast, const wp_mix *mix, wp_ending *ending);

// Under --no-run, where the thresholds and the ramp judge the estimated chips. `curve` is the forecast's.
json_t *wp_chip_trial_run(const wp_chip_forecast *forecast, const json_t *curve);
