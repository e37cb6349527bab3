#include "emulator/device/counters.h"

#include "emulator/base/numbers.h"

#define NAME(constant, name) name,
const char *const wp_counter_names[WP_COUNTER_COUNT] = {WP_COUNTERS(NAME)};

void wp_counters_add(wp_counters *sum, const wp_counters *part, int64_t times) {
  for (int i = 0; i < WP_COUNTER_COUNT; i++)
    sum->of[i] = wp_add_sat(sum->of[i], wp_mul_sat(part->of[i], times));
}

void wp_counters_scale(wp_counters *counters, int64_t numerator, int64_t denominator) {
  for (int i = 0; i < WP_COUNTER_COUNT; i++) {
    __int128 scaled = ((__int128)counters->of[i] * numerator + denominator / 2) / denominator;
    counters->of[i] = scaled > INT64_MAX ? INT64_MAX : (int64_t)scaled;
  }
}
