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
  const int first_digit = count < 0 ? 1 : 0;
  wp_figure grouped = {0};
  for (int from = 0, to = 0; from < length; from++) {
    if (from > first_digit && (length - from) % 3 == 0) grouped.text[to++] = ',';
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

json_t *wp_largest_entries(json_t *list, size_t most, double (*size_of)(const json_t *entry)) {
  json_t *largest = json_array();
  for (size_t i = 0; i < json_array_size(list); i++) {
    json_t *entry = json_array_get(list, i);
    size_t place = json_array_size(largest);
    while (place > 0 && size_of(entry) > size_of(json_array_get(largest, place - 1))) place--;
    json_array_insert(largest, place, entry);
    json_array_remove(largest, most);
  }
  return largest;
}
