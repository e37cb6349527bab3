#include "clients/cli/view/tune_report.h"

#include <stdlib.h>
#include <string.h>

#include "clients/cli/options/flag.h"
#include "clients/cli/view/figures.h"
#include "clients/cli/view/table.h"
#include "clients/cli/view/text.h"

// As a flag takes it: "gather", "3,3,1", "4,5:5" or "false".
// NOLINTNEXTLINE(misc-no-recursion): as deep as a reply nests
static void print_value(FILE *out, const json_t *value) {
  if (json_is_string(value)) wp_print_text(out, json_string_value(value));
  if (json_is_integer(value)) fprintf(out, "%lld", json_integer_value(value));
  if (json_is_boolean(value)) fputs(json_is_true(value) ? "true" : "false", out);
  for (size_t i = 0; i < json_array_size(value); i++) {
    if (i) fputc(json_is_array(json_array_get(value, i)) ? ':' : ',', out);
    print_value(out, json_array_get(value, i));
  }
}

static void print_choices(FILE *out, const char *prefix, json_t *override) {
  const char *key;
  json_t *value;
  json_object_foreach(override, key, value) {
    fputs(prefix, out);
    wp_print_text(out, key);
    fputc('=', out);
    print_value(out, value);
  }
}

// The name is left out: it changes nothing, and is the only value that a shell would need quoted.
static void print_flags(FILE *out, json_t *job) {
  const char *key;
  json_t *value;
  json_object_foreach(job, key, value) {
    if (strcmp(key, "name") == 0 || json_is_false(value) || json_is_object(value)) continue;
    fputs(" --", out);
    wp_print_text(out, wp_flag_spell(key).text);
    if (json_is_true(value)) continue;
    fputc(' ', out);
    print_value(out, value);
  }
  print_choices(out, " --override ", json_object_get(job, "override"));
  print_choices(out, " --rules ", json_object_get(job, "rules"));
}

// "gather tile=1,2,28,28"
static json_t *describe_plan(const json_t *plan) {
  char text[256] = "";
  FILE *out = fmemopen(text, sizeof text, "w");
  if (!out) return json_null();
  print_value(out, json_object_get(plan, "strategy"));
  print_choices(out, " ", json_object_get(plan, "override"));
  fclose(out);
  return wp_json_text(text);
}

static void add_plan(json_t *rows, const char *label, const json_t *plan) {
  json_array_append_new(rows, json_pack("[ssso]", label, wp_format_time(wp_real_at(plan, "time_us")).text,
                                        wp_text_at(plan, "bound"), describe_plan(plan)));
}

// Takes the rows, the first of which is the heading.
static void print_rows(FILE *out, const char *title, json_t *rows) {
  if (json_array_size(rows) > 1) {
    fputs(title, out);
    wp_print_table(out, 2, rows);
  }
  json_decref(rows);
}

static void print_ranking(FILE *out, const json_t *tuning) {
  json_t *rows = json_pack("[[ssss]]", "", "estimate", "bound by", "plan");
  add_plan(rows, "vendor", json_object_get(tuning, "vendor"));
  add_plan(rows, "best", json_object_get(tuning, "best"));
  const json_t *runners_up = json_object_get(tuning, "runners_up");
  for (size_t i = 0; i < json_array_size(runners_up); i++)
    add_plan(rows, i ? "" : "runners-up", json_array_get(runners_up, i));
  print_rows(out, "\n", rows);
}

static void print_differences(FILE *out, const json_t *differences) {
  json_t *rows = json_pack("[[sss]]", "counter", "vendor", "best");
  for (size_t i = 0; i < json_array_size(differences); i++) {
    const json_t *entry = json_array_get(differences, i);
    json_array_append_new(rows, json_pack("[sss]", wp_text_at(entry, "counter"),
                                          wp_format_counter(json_object_get(entry, "vendor")).text,
                                          wp_format_counter(json_object_get(entry, "best")).text));
  }
  print_rows(out, "\nwhat changed\n", rows);
}

static void print_search(FILE *out, const json_t *tuning) {
  json_t *rows =
      json_pack("[[ss]]", "evaluated", wp_format_counter(json_object_get(tuning, "evaluated")).text);
  const char *rule;
  json_t *count;
  json_object_foreach(json_object_get(tuning, "rejected"), rule, count) {
    if (json_integer_value(count) > 0)
      json_array_append_new(rows, json_pack("[s+s]", "rejected by ", rule, wp_format_counter(count).text));
  }
  fputs("\ncandidates\n", out);
  wp_print_table(out, 2, rows);
  json_decref(rows);
}

static void print_candidates(FILE *out, const json_t *candidates) {
  json_t *rows = json_pack("[[ss]]", "estimate", "plan");
  for (size_t i = 0; i < json_array_size(candidates); i++) {
    const json_t *plan = json_array_get(candidates, i);
    json_array_append_new(
        rows, json_pack("[so]", wp_format_time(wp_real_at(plan, "time_us")).text, describe_plan(plan)));
  }
  print_rows(out, "\n", rows);
}

void wp_print_tuning(FILE *out, json_t *tuning) {
  const json_t *best = json_object_get(tuning, "best");
  double speedup = wp_real_at(tuning, "speedup");
  fprintf(out, "estimated device time: %s", wp_format_time(wp_real_at(best, "time_us")).text);
  if (speedup > 1) {
    fprintf(out, ", %.2f times as fast as the vendor's plan\n", speedup);
  } else {
    fputs("; nothing tried beats the vendor's plan\n", out);
  }
  print_ranking(out, tuning);
  print_differences(out, json_object_get(tuning, "differences"));
  print_search(out, tuning);
  print_candidates(out, json_object_get(tuning, "candidates"));
  fputs("\nthe best plan as a job\n  ", out);
  json_dumpf(json_object_get(best, "job"), out, JSON_ENSURE_ASCII);
  fputs("\n\nthe best plan as flags\n ", out);
  print_flags(out, json_object_get(best, "job"));
  fputc('\n', out);
}
