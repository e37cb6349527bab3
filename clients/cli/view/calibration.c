#include "clients/cli/view/views.h"

#include <math.h>
#include <string.h>

#include <ctype.h>
#include <stdlib.h>
#include "clients/c/text.h"
#include "clients/cli/view/figures.h"
#include "clients/cli/view/table.h"
#include "emulator/base/numbers.h"

enum { MOST_JOBS = 8, MOST_WARNINGS = 40, DUMP_FLAGS = JSON_ENCODE_ANY | JSON_ENSURE_ASCII | WP_AS_TYPED };

// In the order in which they are shown. Those that the times say nothing about are only named.
static const struct {
  const char *status, *title;
  bool has_figures;
} standings[] = {
    {"settled", "settled", true},
    {"tied", "not settled, since they only move together with others", true},
    {"weak", "not settled, since these times depend too little on them", true},
    {"unseen", "not settled, since none of these times depends on them", false},
    {"fixed", "kept, as published or given", false},
};

static json_t *error_row(const char *label, const json_t *errors) {
  static const char *const keys[] = {"median", "p90", "worst"};
  json_t *row = json_pack("[s]", label);
  for (int i = 0; i < WP_COUNT(keys); i++)
    json_array_append_new(row, json_sprintf("%.1f%%", 100 * wp_real_at(errors, keys[i])));
  return row;
}

static void print_errors(FILE *out, const json_t *result) {
  const json_t *errors = json_object_get(result, "held_out_error");
  fprintf(out, "error of the estimate on %zu jobs, each left out of the fit (%lld folds)\n",
          json_array_size(json_object_get(result, "jobs")), wp_integer_at(errors, "folds"));
  wp_print_table(out, 2,
                 json_pack("[[ssss]oo]", "", "median", "9 in 10", "worst",
                           error_row("before", json_object_get(errors, "before")),
                           error_row("after", json_object_get(errors, "after"))));
}

// Takes the list, which is NULL while it is empty.
static json_t *with_name(json_t *list, const char *name) {
  json_t *longer = list ? json_sprintf("%s, %s", json_string_value(list), name) : json_string(name);
  json_decref(list);
  return longer;
}

static json_t *constant_row(const json_t *constant) {
  const json_t *others = json_object_get(constant, "moves_with");
  json_t *names = NULL;
  for (size_t i = 0; i < json_array_size(others); i++)
    names = with_name(names, json_string_value(json_array_get(others, i)));
  return json_pack(
      "[soooo*]", wp_text_at(constant, "constant"), json_sprintf("%.4g", wp_real_at(constant, "before")),
      json_sprintf("%.4g", wp_real_at(constant, "value")),
      json_sprintf("%.4g to %.4g", wp_real_at(constant, "low"), wp_real_at(constant, "high")), names);
}

static void print_standing(FILE *out, const json_t *fitted, int standing) {
  const bool is_tied = strcmp(standings[standing].status, "tied") == 0;
  json_t *rows =
      json_pack("[[sssss*]]", "constant", "before", "fitted", "range", is_tied ? "moves with" : NULL);
  json_t *names = NULL;
  for (size_t i = 0; i < json_array_size(fitted); i++) {
    const json_t *constant = json_array_get(fitted, i);
    if (strcmp(wp_text_at(constant, "status"), standings[standing].status) != 0) continue;
    json_array_append_new(rows, constant_row(constant));
    names = with_name(names, wp_text_at(constant, "constant"));
  }
  if (names) {
    fprintf(out, "\n%s\n", standings[standing].title);
    wp_print_table(out, 2, standings[standing].has_figures ? json_incref(rows) : json_pack("[[O]]", names));
  }
  json_decref(rows);
  json_decref(names);
}

static double miss_of(const json_t *job) {
  return fabs(log(wp_real_at(job, "held_out_us") / wp_real_at(job, "measured_us")));
}

static void print_worst_jobs(FILE *out, json_t *jobs) {
  static const char *const keys[] = {"measured_us", "before_us", "held_out_us", "fitted_us"};
  json_t *worst = wp_largest_entries(jobs, MOST_JOBS, miss_of);
  json_t *rows = json_pack("[[ssssss]]", "job", "strategy", "measured", "before", "left out", "fitted");
  for (size_t at = 0; at < json_array_size(worst); at++) {
    const json_t *job = json_array_get(worst, at);
    json_t *row = json_pack("[ss]", wp_text_at(job, "name"), wp_text_at(job, "strategy"));
    for (int i = 0; i < WP_COUNT(keys); i++)
      json_array_append_new(row, json_string(wp_format_time(wp_real_at(job, keys[i])).text));
    json_array_append_new(rows, row);
  }
  fputs("\nthe jobs that were estimated worst when left out\n", out);
  wp_print_table(out, 2, rows);
  json_decref(worst);
}

static void print_warnings(FILE *out, const json_t *result) {
  const json_t *warnings = json_object_get(result, "warnings");
  const size_t count = json_array_size(warnings);
  if (count > 0) fputc('\n', out);
  for (size_t i = 0; i < count && i < MOST_WARNINGS; i++) {
    const json_t *warning = json_array_get(warnings, i);
    const char *message = wp_text_at(warning, "message");
    if (json_object_get(warning, "job")) {
      const json_t *job =
          json_array_get(json_object_get(result, "jobs"), (size_t)wp_integer_at(warning, "job"));
      wp_print_line(out, "warning: %s: %s", wp_text_at(job, "name"), message);
    } else {
      wp_print_line(out, "warning: %s", message);
    }
  }
  if (count > MOST_WARNINGS)
    fprintf(out, "and %zu more warnings, which --json lists\n", count - MOST_WARNINGS);
}

void wp_print_calibration(FILE *out, json_t *result) {
  const json_t *fitted = json_object_get(result, "fitted");
  const char *file = wp_text_at(result, "file");
  if (!fitted) {
    if (*file)
      wp_print_line(out, "jobs saved to %s; time each on the chip, and fill in its measured_us", file);
    if (!*file) wp_print_calibration_file(out, result);
    return;
  }
  print_errors(out, result);
  for (int standing = 0; standing < WP_COUNT(standings); standing++) print_standing(out, fitted, standing);
  print_worst_jobs(out, json_object_get(result, "jobs"));
  print_warnings(out, result);
  fputc('\n', out);
  if (*file) wp_print_line(out, "constants and their ranges saved to %s; give it to --constants", file);
  if (!*file) fputs("nothing was saved; --out FILE keeps the constants\n", out);
}

// A line for each constant, and for each range, which Jansson would spread over four.
static void print_constants(FILE *out, const json_t *constants) {
  char *text = json_dumps(constants, DUMP_FLAGS | JSON_INDENT(2));
  bool in_range = false;
  for (const char *at = text; at && *at; at++) {
    if (*at == '[' || *at == ']') in_range = *at == '[';
    if (!in_range || !isspace((unsigned char)*at)) fputc(*at, out);
    if (in_range && *at == ',') fputc(' ', out);
  }
  fputc('\n', out);
  free(text);
}

void wp_print_calibration_file(FILE *out, const json_t *result) {
  const json_t *constants = json_object_get(result, "constants");
  if (constants) {
    print_constants(out, constants);
    return;
  }
  const json_t *jobs = json_object_get(result, "jobs");
  for (size_t i = 0; i < json_array_size(jobs); i++) {
    json_dumpf(json_array_get(jobs, i), out, DUMP_FLAGS);
    fputc('\n', out);
  }
}
