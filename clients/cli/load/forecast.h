// What estimated chips would do with one variant's arrivals: the `chip` of a run.
#pragma once

#include "clients/cli/load/chip.h"
#include "clients/cli/load/mix.h"
#include "clients/cli/load/settings.h"

typedef struct {
  const wp_load_settings *settings;
  wp_traffic traffic;
  wp_chips chips[WP_TIME_KINDS];
  wp_stretch asked;                   // under --no-run
  wp_stretch search;                  // of each rate that the curve and the searches try
  double rate_within[WP_TIME_KINDS];  // --max-p99, if it was given
} wp_chip_forecast;

// The map of `chip` that holds the figures at one kind of time; NULL for `chip` itself.
extern const char *const wp_time_kind_keys[WP_TIME_KINDS];

// `traffic` has the mix's jobs. It refuses a --no-run of too many arrivals.
bool wp_forecast_prepare(wp_chip_forecast *forecast, const wp_load_settings *settings, const wp_mix *mix,
                         const wp_traffic *traffic, wp_error *error);

double wp_forecast_max_rate(const wp_chip_forecast *forecast);

// `chip`, without its curve, for these arrivals. NULL if memory ran out.
json_t *wp_forecast_summary(const wp_chip_forecast *forecast, const wp_traffic *traffic, wp_stretch stretch);

// A few round rates at which to set these variants side by side.
json_t *wp_forecast_common_rates(const wp_chip_forecast *forecasts, int count);

// {rate, utilization, p99_us} in order of rate: at those common rates that the chips sustain, near their
// limit, and at the highest rate within the target.
json_t *wp_forecast_curve(const wp_chip_forecast *forecast, const json_t *common_rates);
