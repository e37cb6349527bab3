#include "clients/cli/view/figures.h"

#include <stdio.h>

#include "emulator/base/numbers.h"

wp_figure wp_format_time(double us) {
  static const char *const units[] = {"us", "ms", "s"};
  int unit = 0;
  for (; us >= 1000 && unit + 1 < WP_COUNT(units); unit++) us /= 1000;
  wp_figure time;
  snprintf(time.text, sizeof time.text, "%.2f %s", us, units[unit]);
  return time;
}

wp_figure wp_format_count(json_int_t count) {
  char digits[24];
  int length = snprintf(digits, sizeof digits, "%lld", count);
  wp_figure grouped = {0};
  for (int from = 0, to = 0; from < length; from++) {
    if (from > (count < 0) && (length - from) % 3 == 0) grouped.text[to++] = ',';
    grouped.text[to++] = digits[from];
  }
  return grouped;
}

wp_figure wp_format_counter(const json_t *value) {
  if (json_is_integer(value)) return wp_format_count(json_integer_value(value));
  wp_figure ratio;
  snprintf(ratio.text, sizeof ratio.text, "%.3f", json_number_value(value));
  return ratio;
}
