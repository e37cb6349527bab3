#include "clients/cli/view/views.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "clients/cli/view/figures.h"
#include "clients/cli/view/table.h"
#include "clients/cli/view/verdict.h"

enum { VARIANTS_ACROSS = 6 };

static wp_figure format_rate(double rate) {
  if (rate >= 100 || rate == 0) return wp_format_count(llround(rate));
  wp_figure figure;
  snprintf(figure.text, sizeof figure.text, "%.3g", rate);
  return figure;
}

static wp_figure format_share(double share) {
  wp_figure figure;
  snprintf(figure.text, sizeof figure.text, "%.2f", share);
  return figure;
}

// A figure of `chip`, and its range.
static json_t *ranged(const json_t *chip, const char *key, wp_figure (*format)(double)) {
  double at_low = wp_real_at(json_object_get(chip, "at_low_us"), key);
  double at_high = wp_real_at(json_object_get(chip, "at_high_us"), key);
  return json_sprintf("%s (%s to %s)", format(wp_real_at(chip, key)).text, format(fmin(at_low, at_high)).text,
                      format(fmax(at_low, at_high)).text);
}

static json_t *p99_at(const json_t *chip, double rate) {
  const json_t *curve = json_object_get(chip, "curve");
  for (size_t i = 0; i < json_array_size(curve); i++) {
    const json_t *point = json_array_get(curve, i);
    if (wp_real_at(point, "rate") == rate)
      return json_string(wp_format_time(wp_real_at(point, "p99_us")).text);
  }
  return json_string("overloaded");
}

static void print_curves_from(FILE *out, const json_t *runs, size_t first, const json_t *rates) {
  json_t *rows = json_pack("[[s]]", "rate/s");
  for (size_t r = 0; r < json_array_size(rates); r++)
    json_array_append_new(rows,
                          json_pack("[s]", format_rate(json_number_value(json_array_get(rates, r))).text));
  for (size_t i = first; i < json_array_size(runs) && i < first + VARIANTS_ACROSS; i++) {
    const json_t *run = json_array_get(runs, i);
    json_array_append(json_array_get(rows, 0), json_object_get(run, "variant"));
    for (size_t r = 0; r < json_array_size(rates); r++) {
      json_array_append_new(json_array_get(rows, r + 1), p99_at(json_object_get(run, "chip"),
                                                                json_number_value(json_array_get(rates, r))));
    }
  }
  wp_print_table(out, 4, rows);
}

static void print_curves(FILE *out, const json_t *result) {
  const json_t *runs = json_object_get(result, "runs");
  bool poisson = strcmp(wp_text_at(json_array_get(runs, 0), "arrivals"), "poisson") == 0;
  for (size_t first = 0; first < json_array_size(runs); first += VARIANTS_ACROSS) {
    fprintf(out, "\n  Chip p99 against rate, with %s arrivals\n", poisson ? "poisson" : "fixed");
    print_curves_from(out, runs, first, json_object_get(result, "curve_rates"));
  }
}

static void print_limits(FILE *out, const json_t *result) {
  const json_t *runs = json_object_get(result, "runs");
  const double target_us = wp_real_at(result, "max_p99_us");
  fprintf(out, "\n  Highest chip rate, a second%s\n",
          target_us > 0 ? "" : "; --max-p99 adds that within a target");
  json_t *rows = json_pack("[[ss]]", "variant", "revision"), *heads = json_array_get(rows, 0);
  if (target_us > 0)
    json_array_append_new(heads, json_sprintf("with p99 within %s", wp_format_time(target_us).text));
  json_array_append_new(heads, json_string("never idle"));
  for (size_t i = 0; i < json_array_size(runs); i++) {
    const json_t *run = json_array_get(runs, i), *chip = json_object_get(run, "chip");
    json_t *row = json_pack("[OO]", json_object_get(run, "variant"), json_object_get(run, "revisions"));
    if (target_us > 0) json_array_append_new(row, ranged(chip, "rate_within_p99", format_rate));
    json_array_append_new(row, ranged(chip, "max_rate", format_rate));
    json_array_append_new(rows, row);
  }
  wp_print_table(out, 4, rows);
}

static void print_ranking(FILE *out, const json_t *ranking) {
  if (!ranking) return;
  fputc('\n', out);
  wp_print_line(out, "  Ranking by mean device time: %s", wp_text_at(ranking, "summary"));
  const json_t *comparisons = json_object_get(ranking, "comparisons");
  json_t *rows = json_array();
  for (size_t i = 0; i < json_array_size(comparisons); i++) {
    const json_t *pair = json_array_get(comparisons, i);
    const char *reason = wp_text_at(pair, "by_ranges");
    json_array_append_new(rows, json_pack("[oo]",
                                          json_sprintf("%s against %s:", wp_text_at(pair, "faster"),
                                                       wp_text_at(pair, "slower")),
                                          json_sprintf("%s%s%s", wp_format_comparison(pair).text,
                                                       *reason ? ", by their ranges alone: " : "", reason)));
  }
  wp_print_table(out, 4, rows);
}

static json_t *load_row(const json_t *run) {
  const json_t *chip = json_object_get(run, "chip");
  const double rate = wp_real_at(run, "planned_rate");
  return json_pack(
      "[Oososo]", json_object_get(run, "variant"),
      rate > 0 ? json_sprintf("%s/s", format_rate(rate).text)
               : json_sprintf("%.0f in flight", wp_real_at(run, "in_flight")),
      wp_format_count(wp_integer_at(chip, "requests")).text, ranged(chip, "utilization", format_share),
      wp_format_time(wp_real_at(chip, "mean_wait_us")).text, ranged(chip, "p99_us", wp_format_time));
}

static void print_loads(FILE *out, const json_t *runs, bool judged) {
  const char *title =
      json_object_get(json_array_get(runs, 0), "steps") ? "Where the ramp ended" : "Under the load";
  fprintf(out, "\n  %s\n", judged ? title : "Under the arrivals that the host got");
  json_t *rows =
      json_pack("[[ssssss]]", "variant", "load", "arrivals", "utilization", "mean wait", "chip p99");
  for (size_t i = 0; i < json_array_size(runs); i++)
    json_array_append_new(rows, load_row(json_array_get(runs, i)));
  wp_print_table(out, 4, rows);
}

static void print_verdict(FILE *out, const json_t *run) {
  const json_t *violations = json_object_get(run, "violations"), *chip = json_object_get(run, "chip");
  const bool passed = json_is_true(json_object_get(run, "passed"));
  const json_t *other_end = json_object_get(chip, passed ? "at_high_us" : "at_low_us");
  const char *doubt = passed ? ", but would fail at the slow end of the range"
                             : ", but would pass at the fast end of the range";
  wp_print_line(out, "  %s %s on the estimate%s", wp_text_at(run, "variant"), passed ? "passed" : "FAILED",
                json_is_true(json_object_get(other_end, "passed")) == passed ? "" : doubt);
  for (size_t i = 0; i < json_array_size(violations); i++)
    fprintf(out, "    %s\n", json_string_value(json_array_get(violations, i)));
}

void wp_print_load_on_chips(FILE *out, const json_t *result) {
  const json_t *runs = json_object_get(result, "runs");
  const json_int_t chips = wp_integer_at(json_object_get(json_array_get(runs, 0), "chip"), "chips");
  const bool judged = strcmp(wp_text_at(result, "judged"), "chip") == 0;
  fprintf(out,
          "ON %lld CHIP%s (estimate). In brackets: with every job at either end of its plausible time.\n",
          chips, chips == 1 ? "" : "S");
  print_curves(out, result);
  print_limits(out, result);
  print_ranking(out, json_object_get(result, "ranking"));
  print_loads(out, runs, judged);
  if (!judged) return;
  fputc('\n', out);
  for (size_t i = 0; i < json_array_size(runs); i++) print_verdict(out, json_array_get(runs, i));
}
