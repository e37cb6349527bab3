#include "clients/cli/view/views.h"

#include <string.h>

#include "clients/cli/view/table.h"
#include "emulator/base/numbers.h"

static json_t *figure(const json_t *map, const char *key) {
  if (!json_is_number(json_object_get(map, key))) return json_null();
  return json_sprintf("%.*f", wp_real_at(map, key) < 100 ? 1 : 0, wp_real_at(map, key));
}

static void print_rates(FILE *out, const json_t *run) {
  bool open = json_is_number(json_object_get(run, "planned_rate"));
  wp_print_line(out, "%s: %s %s, %s%.0f in flight on %.0f connection%s", wp_text_at(run, "variant"),
                wp_text_at(run, "arrivals"), open ? "arrivals" : "loop", open ? "at most " : "",
                wp_real_at(run, "in_flight"), wp_real_at(run, "connections"),
                wp_real_at(run, "connections") == 1 ? "" : "s");
  fprintf(out, "  %.0f requests completed in %.2f s: %.1f a second", wp_real_at(run, "completed"),
          wp_real_at(run, "duration_s"), wp_real_at(run, "achieved_rate"));
  if (open) fprintf(out, ", of %.1f planned", wp_real_at(run, "planned_rate"));
  fputc('\n', out);
}

static json_t *percentile_row(const char *label, const json_t *times) {
  static const char *const keys[] = {"p50", "p90", "p99", "p999", "max", "mean"};
  json_t *row = json_pack("[s]", label);
  for (int i = 0; i < WP_COUNT(keys); i++) json_array_append_new(row, figure(times, keys[i]));
  return row;
}

static void print_times(FILE *out, const json_t *run) {
  fputc('\n', out);
  wp_print_table(out, 2,
                 json_pack("[[sssssss] ooo]", "host microseconds", "p50", "p90", "p99", "p99.9", "max",
                           "mean", percentile_row("latency", json_object_get(run, "latency_us")),
                           percentile_row("  in the queue", json_object_get(run, "queue_us")),
                           percentile_row("  running", json_object_get(run, "run_us"))));
}

static void print_steps(FILE *out, const json_t *run) {
  const json_t *steps = json_object_get(run, "steps");
  if (!steps) return;
  json_t *rows = json_pack("[[sssss]]", "planned/s", "achieved/s", "host p50 us", "host p99 us", "passed");
  for (size_t i = 0; i < json_array_size(steps); i++) {
    const json_t *step = json_array_get(steps, i), *latency = json_object_get(step, "latency_us");
    json_array_append_new(
        rows, json_pack("[ooooO]", figure(step, "planned_rate"), figure(step, "achieved_rate"),
                        figure(latency, "p50"), figure(latency, "p99"), json_object_get(step, "passed")));
  }
  fputc('\n', out);
  wp_print_table(out, 2, rows);
  if (wp_real_at(run, "max_rate") > 0) {
    fprintf(out, "\n  The highest rate that passed on this host is %.1f a second.\n",
            wp_real_at(run, "max_rate"));
  }
}

static void print_list(FILE *out, const char *label, const json_t *sentences) {
  for (size_t i = 0; i < json_array_size(sentences); i++) {
    wp_print_line(out, "  %s: %s", label, json_string_value(json_array_get(sentences, i)));
  }
}

static void print_caveats(FILE *out, const json_t *run) {
  const char *code;
  json_t *count;
  json_object_foreach(json_object_get(run, "errors"), code, count) {
    wp_print_line(out, "  %.0f failed with %s: %s", json_number_value(count), code,
                  wp_text_at(json_object_get(run, "error_messages"), code));
  }
  if (json_is_true(json_object_get(run, "generator_limited"))) {
    const json_t *generator = json_object_get(run, "generator");
    fprintf(
        out,
        "  The generator itself was a limit: it used %.0f%% of a CPU, and its p99 lateness was %.0f us.\n",
        100 * wp_real_at(generator, "cpu_share"), wp_real_at(json_object_get(generator, "lag_us"), "p99"));
  }
  if (strcmp(wp_text_at(run, "ended"), "finished") != 0)
    fprintf(out, "  Ended early: %s.\n", wp_text_at(run, "ended"));
  print_list(out, "FAILED on this host", json_object_get(run, "violations"));
}

static void print_host(FILE *out, const json_t *runs) {
  fputs(
      "\nON THIS HOST (measured). The emulator's own speed, which does not rank variants for a chip.\n"
      "Thresholds and --ramp judge these figures; with --no-run they judge the chip's.\n",
      out);
  for (size_t i = 0; i < json_array_size(runs); i++) {
    const json_t *run = json_array_get(runs, i);
    fputc('\n', out);
    print_rates(out, run);
    print_times(out, run);
    print_steps(out, run);
    print_caveats(out, run);
  }
}

static void print_mix_notes(FILE *out, const json_t *run, const char *key, const char *meaning) {
  json_t *label = json_sprintf("%s %s", wp_text_at(run, "variant"), meaning);
  print_list(out, json_string_value(label), json_object_get(run, key));
  json_decref(label);
}

void wp_print_load(FILE *out, json_t *result) {
  const json_t *runs = json_object_get(result, "runs");
  wp_print_load_on_chips(out, result);
  wp_print_own_plans(out, result);
  for (size_t i = 0; i < json_array_size(runs); i++) {
    print_mix_notes(out, json_array_get(runs, i), "sources", "has the user's kernel");
    print_mix_notes(out, json_array_get(runs, i), "fallbacks", "keeps a job as written");
  }
  print_list(out, "Skipped", json_object_get(result, "skipped"));
  if (strcmp(wp_text_at(result, "judged"), "host") == 0) print_host(out, runs);
}
