#include "clients/cli/view/verdict.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "clients/cli/view/figures.h"

__attribute__((format(printf, 1, 2))) static wp_phrase phrase(const char *format, ...) {
  wp_phrase result;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(result.text, sizeof result.text, format, arguments);
  va_end(arguments);
  return result;
}

static wp_figure time_at(const json_t *map, const char *key) { return wp_format_time(wp_real_at(map, key)); }

wp_phrase wp_format_range(const json_t *estimate) {
  if (!json_is_number(json_object_get(estimate, "high_us"))) return (wp_phrase){""};
  return phrase("%s to %s", time_at(estimate, "low_us").text, time_at(estimate, "high_us").text);
}

wp_phrase wp_format_estimate(const json_t *estimate) {
  const wp_phrase range = wp_format_range(estimate);
  if (!range.text[0]) return phrase("%s", time_at(estimate, "time_us").text);
  return phrase("%s (%s)", time_at(estimate, "time_us").text, range.text);
}

static wp_phrase format_verdict(const json_t *comparison) {
  const char *verdict = wp_text_at(comparison, "verdict");
  const double speedup = wp_real_at(comparison, "speedup");
  if (strcmp(verdict, "same") == 0) return phrase("same, within 3%%");
  if (strcmp(verdict, "keep") == 0) return phrase("keep, nothing tried gains 3%%");
  if (speedup <= 0) return phrase("%s", verdict);
  if (speedup < 1) return phrase("%s, %.2f times as slow", verdict, 1 / speedup);
  return phrase("%s, %.2f times as fast", verdict, speedup);
}

wp_phrase wp_format_comparison(const json_t *comparison) {
  const wp_phrase verdict = format_verdict(comparison);
  const json_t *cause = json_object_get(comparison, "decided_by");
  if (!json_is_object(cause)) return verdict;
  const char *chip = wp_text_at(cause, "chip");
  return phrase("%s, but reversed if %s%s%s is %.4g rather than %.4g%s", verdict.text,
                wp_text_at(cause, "constant"), *chip ? " on " : "", chip, wp_real_at(cause, "reversing"),
                wp_real_at(cause, "usual"),
                json_is_true(json_object_get(cause, "alone")) ? "" : " and other constants move too");
}

bool wp_is_spoiled(const json_t *plan) {
  const json_t *hazards = json_object_get(plan, "hazards");
  for (size_t i = 0; i < json_array_size(hazards); i++) {
    if (json_is_true(json_object_get(json_array_get(hazards, i), "spoils"))) return true;
  }
  return false;
}
