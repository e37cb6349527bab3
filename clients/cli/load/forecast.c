#include "clients/cli/load/forecast.h"

#include <math.h>
#include <stdlib.h>

#include "emulator/base/numbers.h"

enum { MOST_ARRIVALS = 100000000, COMMON_RATES = 8 };

const char *const wp_time_kind_keys[WP_TIME_KINDS] = {[WP_AT_LOW] = "at_low_us", [WP_AT_HIGH] = "at_high_us"};

// Every rate of a ramp gets the same arrivals, or a low rate could pass by missing the slow jobs.
static wp_stretch stretch_asked(const wp_chip_forecast *forecast) {
  const wp_load_settings *settings = forecast->settings;
  wp_stretch asked = {settings->warmup_ns, settings->phase.duration_ns, settings->phase.count};
  if (!settings->ramp || asked.duration_ns == INT64_MAX) return asked;
  double filling = ceil(wp_forecast_max_rate(forecast) * (double)asked.duration_ns / 1e9);
  return (wp_stretch){asked.warmup_ns, INT64_MAX, wp_min(asked.count, llround(fmin(filling, 0x1p62)))};
}

static bool check_length(const wp_chip_forecast *forecast, wp_error *error) {
  const wp_traffic *traffic = &forecast->traffic;
  const wp_stretch asked = forecast->asked;
  double rate =
      wp_traffic_is_open(traffic) ? traffic->rate : wp_chips_max_rate(&forecast->chips[WP_AT_LOW], traffic);
  double in_time = asked.duration_ns == INT64_MAX ? INFINITY : rate * (double)asked.duration_ns / 1e9;
  double arrivals = rate * (double)asked.warmup_ns / 1e9 + fmin(in_time, (double)asked.count);
  return arrivals <= MOST_ARRIVALS || wp_fail(error, WP_INVALID_ARGUMENT,
                                              "--no-run would queue %.0f arrivals at one rate, and the most "
                                              "is %d; lower --requests, --duration or --warmup",
                                              arrivals, MOST_ARRIVALS);
}

bool wp_forecast_prepare(wp_chip_forecast *forecast, const wp_load_settings *settings, const wp_mix *mix,
                         const wp_traffic *traffic, wp_error *error) {
  *forecast = (wp_chip_forecast){settings, *traffic, .search = {0, INT64_MAX, WP_USUAL_ARRIVALS}};
  for (int kind = 0; kind < WP_TIME_KINDS; kind++)
    forecast->chips[kind] = (wp_chips){settings->chips, mix->device_us[kind]};
  forecast->asked = stretch_asked(forecast);
  if (settings->no_run && settings->ramp) forecast->search = forecast->asked;
  if (settings->no_run && !check_length(forecast, error)) return false;
  for (int kind = 0; kind < WP_TIME_KINDS && settings->max_p99_us > 0; kind++) {
    forecast->rate_within[kind] =
        wp_chips_rate_within(&forecast->chips[kind], traffic, forecast->search, settings->max_p99_us);
  }
  return true;
}

double wp_forecast_max_rate(const wp_chip_forecast *forecast) {
  return wp_chips_max_rate(&forecast->chips[WP_AT_ESTIMATE], &forecast->traffic);
}

static json_t *figures_at(const wp_chip_forecast *forecast, int kind, const wp_traffic *traffic,
                          wp_stretch stretch) {
  const wp_chips *chips = &forecast->chips[kind];
  wp_replay replay;
  if (!wp_chips_replay(chips, traffic, stretch, &replay)) return NULL;
  double max_rate = wp_chips_max_rate(chips, traffic);
  double utilization = wp_traffic_is_open(traffic) ? traffic->rate / max_rate
                                                   : fmin((double)traffic->in_flight / chips->count, 1);
  double achieved = wp_traffic_is_open(traffic) ? fmin(traffic->rate, max_rate) : utilization * max_rate;
  json_t *figures = json_pack(
      "{sf sf sf sf sI sf sf so}", "max_rate", max_rate, "mean_job_us", wp_chips_mean_us(chips, traffic),
      "utilization", utilization, "achieved_rate", achieved, "requests", (json_int_t)replay.latency.count,
      "mean_wait_us", replay.waited_ns / (double)replay.latency.count / 1e3, "p99_us",
      wp_p99_us(&replay.latency), "latency_us", wp_histogram_summary(&replay.latency));
  if (forecast->settings->max_p99_us > 0)
    json_object_set_new(figures, "rate_within_p99", json_real(forecast->rate_within[kind]));
  return figures;
}

json_t *wp_forecast_summary(const wp_chip_forecast *forecast, const wp_traffic *traffic, wp_stretch stretch) {
  json_t *chip = json_pack("{sb ss si}", "estimate", true, "note",
                           "An estimate: the arrivals, queued on chips for their estimated device times",
                           "chips", forecast->settings->chips);
  for (int kind = 0; kind < WP_TIME_KINDS; kind++) {
    json_t *figures = figures_at(forecast, kind, traffic, stretch);
    if (!figures) {
      json_decref(chip);
      return NULL;
    }
    if (wp_time_kind_keys[kind]) {
      json_object_set_new(chip, wp_time_kind_keys[kind], figures);
    } else {
      json_object_update_new(chip, figures);
    }
  }
  return chip;
}

static double cut_to_two_digits(double value) {
  double unit = pow(10, floor(log10(value)) - 1);
  return floor(value / unit) * unit;
}

json_t *wp_forecast_common_rates(const wp_chip_forecast *forecasts, int count) {
  double lowest = INFINITY, highest = 0;
  for (int i = 0; i < count; i++) {
    lowest = fmin(lowest, 0.2 * wp_forecast_max_rate(&forecasts[i]));
    highest = fmax(highest, 0.95 * wp_forecast_max_rate(&forecasts[i]));
  }
  json_t *rates = json_array();
  for (int i = 0; i < COMMON_RATES; i++) {
    double rate = lowest * pow(highest / lowest, i / (COMMON_RATES - 1.0));
    json_array_append_new(rates, json_real(cut_to_two_digits(rate)));
  }
  return rates;
}

static int by_value(const void *a, const void *b) {
  double left = *(const double *)a, right = *(const double *)b;
  return (left > right) - (left < right);
}

json_t *wp_forecast_curve(const wp_chip_forecast *forecast, const json_t *common_rates) {
  static const double near_limit[] = {0.6, 0.7, 0.8, 0.9, 0.95, 0.98};
  const double max_rate = wp_forecast_max_rate(forecast);
  double rates[1 + COMMON_RATES + WP_COUNT(near_limit)] = {forecast->rate_within[WP_AT_ESTIMATE]};
  for (size_t i = 0; i < COMMON_RATES; i++) rates[1 + i] = json_number_value(json_array_get(common_rates, i));
  for (int i = 0; i < WP_COUNT(near_limit); i++) rates[1 + COMMON_RATES + i] = near_limit[i] * max_rate;
  qsort(rates, WP_COUNT(rates), sizeof rates[0], by_value);

  json_t *curve = json_array();
  wp_traffic traffic = forecast->traffic;
  traffic.rate = 0;
  for (int i = 0; i < WP_COUNT(rates) && rates[i] < max_rate; i++) {
    if (rates[i] == traffic.rate) continue;
    traffic.rate = rates[i];
    wp_replay replay;
    wp_chips_replay(&forecast->chips[WP_AT_ESTIMATE], &traffic, forecast->search, &replay);
    json_array_append_new(curve, json_pack("{sf sf sf}", "rate", traffic.rate, "utilization",
                                           traffic.rate / max_rate, "p99_us", wp_p99_us(&replay.latency)));
  }
  return curve;
}
