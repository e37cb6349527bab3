#include "clients/cli/view/load_report.h"

#include <string.h>

#include "clients/cli/view/table.h"
#include "clients/cli/view/text.h"
#include "emulator/base/numbers.h"

static double number(const json_t *map, const char *key) {
  return json_number_value(json_object_get(map, key));
}

static const char *text(const json_t *map, const char *key) {
  return json_string_value(json_object_get(map, key));
}

static json_t *figure(const json_t *map, const char *key) {
  if (!json_is_number(json_object_get(map, key))) return json_null();
  return json_sprintf("%.*f", number(map, key) < 100 ? 1 : 0, number(map, key));
}

// Takes the rows.
static void print_rows(FILE *out, json_t *rows) {
  fputc('\n', out);
  wp_print_table(out, 2, rows);
  json_decref(rows);
}

// Takes the line.
static void print_line(FILE *out, json_t *line) {
  fputs("  ", out);
  wp_print_text(out, line ? json_string_value(line) : "");
  fputc('\n', out);
  json_decref(line);
}

static void print_rates(FILE *out, const json_t *run) {
  bool open = json_is_number(json_object_get(run, "planned_rate"));
  wp_print_text(out, text(run, "variant"));
  fprintf(out, ": %s %s, %s%.0f in flight on %.0f connection%s\n", text(run, "arrivals"),
          open ? "arrivals" : "loop", open ? "at most " : "", number(run, "in_flight"),
          number(run, "connections"), number(run, "connections") == 1 ? "" : "s");
  fprintf(out, "  %.0f requests completed in %.2f s: %.1f a second", number(run, "completed"),
          number(run, "duration_s"), number(run, "achieved_rate"));
  if (open) fprintf(out, ", of %.1f planned", number(run, "planned_rate"));
  fputc('\n', out);
}

static json_t *percentile_row(const char *label, const json_t *times) {
  static const char *const keys[] = {"p50", "p90", "p99", "p999", "max", "mean"};
  json_t *row = json_pack("[s]", label);
  for (int i = 0; i < WP_COUNT(keys); i++) json_array_append_new(row, figure(times, keys[i]));
  return row;
}

static void print_times(FILE *out, const json_t *run) {
  const json_t *chip = json_object_get(run, "chip");
  print_rows(out, json_pack("[[sssssss] oooo]", "microseconds", "p50", "p90", "p99", "p99.9", "max", "mean",
                            percentile_row("latency", json_object_get(run, "latency_us")),
                            percentile_row("  in the queue", json_object_get(run, "queue_us")),
                            percentile_row("  running", json_object_get(run, "run_us")),
                            percentile_row("one chip (estimate)", json_object_get(chip, "latency_us"))));
  fprintf(out, "\n  One chip would sustain an estimated %.0f a second", number(chip, "max_rate"));
  if (json_object_get(chip, "rate_within_p99")) {
    fprintf(out, ", and %.0f within --max-p99", number(chip, "rate_within_p99"));
  }
  fputs(".\n", out);
}

static void print_steps(FILE *out, const json_t *run) {
  const json_t *steps = json_object_get(run, "steps");
  if (!steps) return;
  json_t *rows = json_pack("[[sssss]]", "planned/s", "achieved/s", "p50 us", "p99 us", "passed");
  for (size_t i = 0; i < json_array_size(steps); i++) {
    const json_t *step = json_array_get(steps, i), *latency = json_object_get(step, "latency_us");
    json_array_append_new(
        rows, json_pack("[ooooO]", figure(step, "planned_rate"), figure(step, "achieved_rate"),
                        figure(latency, "p50"), figure(latency, "p99"), json_object_get(step, "passed")));
  }
  print_rows(out, rows);
  if (number(run, "max_rate") > 0) {
    fprintf(out, "\n  The highest rate that passed is %.1f a second.\n", number(run, "max_rate"));
  }
}

static void print_list(FILE *out, const char *label, const json_t *sentences) {
  for (size_t i = 0; i < json_array_size(sentences); i++) {
    print_line(out, json_sprintf("%s: %s", label, json_string_value(json_array_get(sentences, i))));
  }
}

static void print_caveats(FILE *out, const json_t *run) {
  const char *code;
  json_t *count;
  json_object_foreach(json_object_get(run, "errors"), code, count) {
    print_line(out, json_sprintf("%.0f failed with %s: %s", json_number_value(count), code,
                                 text(json_object_get(run, "error_messages"), code)));
  }
  if (json_is_true(json_object_get(run, "generator_limited"))) {
    const json_t *generator = json_object_get(run, "generator");
    fprintf(
        out,
        "  The generator itself was a limit: it used %.0f%% of a CPU, and its p99 lateness was %.0f us.\n",
        100 * number(generator, "cpu_share"), number(json_object_get(generator, "lag_us"), "p99"));
  }
  if (strcmp(text(run, "ended"), "finished") != 0) fprintf(out, "  Ended early: %s.\n", text(run, "ended"));
  print_list(out, "Ran the user's kernel", json_object_get(run, "sources"));
  print_list(out, "Ran as written", json_object_get(run, "fallbacks"));
  print_list(out, "FAILED", json_object_get(run, "violations"));
}

static void print_comparison(FILE *out, const json_t *runs) {
  json_t *rows = json_pack("[[sssssss]]", "variant", "achieved/s", "p50 us", "p99 us", "failed",
                           "chip/s (estimate)", "chip p99 us (estimate)");
  for (size_t i = 0; i < json_array_size(runs); i++) {
    const json_t *run = json_array_get(runs, i);
    const json_t *latency = json_object_get(run, "latency_us"), *chip = json_object_get(run, "chip");
    json_array_append_new(
        rows, json_pack("[OoooOoo]", json_object_get(run, "variant"), figure(run, "achieved_rate"),
                        figure(latency, "p50"), figure(latency, "p99"), json_object_get(run, "failed"),
                        figure(chip, "max_rate"), figure(chip, "p99_us")));
  }
  print_rows(out, rows);
}

void wp_print_load(FILE *out, json_t *result) {
  const json_t *runs = json_object_get(result, "runs");
  for (size_t i = 0; i < json_array_size(runs); i++) {
    const json_t *run = json_array_get(runs, i);
    if (i > 0) fputc('\n', out);
    print_rates(out, run);
    print_times(out, run);
    print_steps(out, run);
    print_caveats(out, run);
  }
  if (json_array_size(runs) > 1) print_comparison(out, runs);
  print_list(out, "Skipped", json_object_get(result, "skipped"));
}
