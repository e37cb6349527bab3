// The test of one variant: a warm-up, then one measurement or a ramp of them.
#pragma once

#include "clients/cli/load/mix.h"
#include "clients/cli/load/settings.h"

// One entry of `runs`, with the thresholds that it broke in `violations`. NULL if memory ran out.
json_t *wp_trial_run(const wp_load_settings *settings, const wp_mix *mix, wp_ending *ending);
