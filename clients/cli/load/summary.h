// A measurement as --json shows it, and the verdict on it.
#pragma once

#include "clients/cli/load/settings.h"

double wp_achieved_rate(const wp_measurement *measured);

// {arrivals, in_flight, planned_rate}
json_t *wp_traffic_summary(const wp_traffic *traffic);

json_t *wp_load_summary(const wp_phase *phase, const wp_measurement *measured);

// Each adds a sentence if the figure breaks its threshold.
void wp_judge_p99(const wp_load_settings *settings, double p99_us, json_t *violations);
void wp_judge_rate(const wp_load_settings *settings, double rate, json_t *violations);

// A sentence for each reason that the measurement fails, apart from --min-rate and an early end.
json_t *wp_load_violations(const wp_load_settings *settings, const wp_measurement *measured);
