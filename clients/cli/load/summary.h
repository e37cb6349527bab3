// A measurement as --json shows it, and the verdict on it.
#pragma once

#include "clients/cli/load/settings.h"

double wp_achieved_rate(const wp_measurement *measured);

json_t *wp_load_summary(const wp_phase *phase, const wp_measurement *measured);

// What one chip would do with the same arrivals.
json_t *wp_chip_summary(const wp_load_settings *settings, const wp_traffic *traffic, const double *device_us,
                        const wp_measurement *measured);

// A sentence for each reason that the measurement fails, apart from --min-rate and an early end.
json_t *wp_load_violations(const wp_load_settings *settings, const wp_measurement *measured);
