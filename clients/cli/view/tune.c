#include "clients/cli/view/views.h"

#include <stdlib.h>
#include <string.h>

#include "clients/c/text.h"
#include "clients/cli/options/flag.h"
#include "clients/cli/view/figures.h"
#include "clients/cli/view/table.h"
#include "clients/cli/view/verdict.h"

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

void wp_print_choices(FILE *out, const char *prefix, json_t *override) {
  const char *key;
  json_t *value;
  json_object_foreach(override, key, value) {
    fputs(prefix, out);
    wp_print_text(out, key);
    fputc('=', out);
    print_value(out, value);
  }
}

// As one word of a shell's.
static void print_word(FILE *out, const char *text) {
  const bool is_plain =
      !text[strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-")];
  if (is_plain) {
    fputs(text, out);
    return;
  }
  char *copy = strdup(text), *rest = copy;
  while (rest) {
    fputc('\'', out);
    wp_print_text(out, strsep(&rest, "'"));
    fputs(rest ? "'\\'" : "'", out);
  }
  free(copy);
}

// They are a file's name or a map.
static void print_constants(FILE *out, const json_t *constants) {
  if (!constants) return;
  char *map = json_dumps(constants, JSON_COMPACT | WP_AS_TYPED);
  fputs(" --constants ", out);
  print_word(out, map ? map : json_string_value(constants));
  free(map);
}

// The name is left out, since it changes nothing.
static void print_flags(FILE *out, json_t *job) {
  const char *key;
  json_t *value;
  json_object_foreach(job, key, value) {
    if (strcmp(key, "name") == 0 || strcmp(key, "constants") == 0) continue;
    if (json_is_object(value)) continue;
    fputs(" --", out);
    wp_print_text(out, wp_flag_spell(key).text);
    if (json_is_true(value)) continue;
    fputc(json_is_false(value) ? '=' : ' ', out);
    print_value(out, value);
  }
  wp_print_choices(out, " --override ", json_object_get(job, "override"));
  wp_print_choices(out, " --rules ", json_object_get(job, "rules"));
  print_constants(out, json_object_get(job, "constants"));
}

// "gather tile=1,2,28,28"
static json_t *describe_plan(const json_t *plan) {
  char text[256] = "";
  FILE *out = fmemopen(text, sizeof text, "w");
  if (!out) return json_null();
  print_value(out, json_object_get(plan, "strategy"));
  wp_print_choices(out, " ", json_object_get(plan, "override"));
  fclose(out);
  return wp_json_text(text);
}

static void add_plan(json_t *rows, const char *label, const json_t *plan, const json_t *comparison) {
  const bool changes_kernel = json_is_true(json_object_get(plan, "changes_kernel")) ||
                              json_array_size(json_object_get(plan, "kernel_changes")) > 0;
  const char *constant = wp_text_at(json_object_get(comparison, "decided_by"), "constant");
  json_array_append_new(
      rows, json_pack("[sss+++so]", label, wp_format_time(wp_real_at(plan, "time_us")).text,
                      wp_text_at(comparison, "verdict"), *constant ? " by " : "", constant,
                      changes_kernel ? ", new kernel" : "", wp_text_at(plan, "bound"), describe_plan(plan)));
}

// Takes the rows, the first of which is the heading.
static void print_rows(FILE *out, const char *title, json_t *rows) {
  if (json_array_size(rows) > 1) {
    fputs(title, out);
    wp_print_table(out, 2, json_incref(rows));
  }
  json_decref(rows);
}

static bool says_keep(const json_t *tuning) { return strcmp(wp_text_at(tuning, "verdict"), "keep") == 0; }

// The plan under `vendor` is warpool's own where the vendor's is not modelled.
static const char *own_note(const json_t *tuning) {
  return wp_text_at(json_object_get(tuning, "vendor"), "note");
}

static const char *baseline_label(const json_t *tuning) { return *own_note(tuning) ? "default" : "vendor"; }

static bool keeps_vendor(const json_t *tuning) {
  return json_equal(json_object_get(tuning, "vendor"), json_object_get(tuning, "best"));
}

static void print_ranking(FILE *out, const json_t *tuning) {
  json_t *rows = json_pack("[[sssss]]", "", "estimate", "verdict", "bound by", "plan");
  add_plan(rows, baseline_label(tuning), json_object_get(tuning, "vendor"), NULL);
  json_t *unadvised = json_pack("{ss}", "verdict", "not advised");  // "keep" would seem to mean this plan
  if (!keeps_vendor(tuning))
    add_plan(rows, "best", json_object_get(tuning, "best"), says_keep(tuning) ? unadvised : tuning);
  json_decref(unadvised);
  const json_t *fastest = json_object_get(tuning, "fastest");
  if (fastest) add_plan(rows, "fastest", fastest, fastest);
  size_t at;
  json_t *plan;
  json_array_foreach(json_object_get(tuning, "runners_up"), at, plan) {
    add_plan(rows, at ? "" : "runners-up", plan, plan);
  }
  print_rows(out, "\n", rows);
}

static wp_figure format_difference(const json_t *entry, const char *key) {
  const json_t *value = json_object_get(entry, key);
  return json_is_real(value) ? wp_format_time(json_real_value(value)) : wp_format_counter(value);
}

static void print_differences(FILE *out, const json_t *tuning) {
  const json_t *differences = json_object_get(tuning, "differences");
  json_t *rows = json_pack("[[sss]]", "", baseline_label(tuning), "best");
  for (size_t i = 0; i < json_array_size(differences); i++) {
    const json_t *entry = json_array_get(differences, i);
    json_array_append_new(
        rows, json_pack("[sss]", wp_text_at(entry, "counter"), format_difference(entry, "vendor").text,
                        format_difference(entry, "best").text));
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

static void print_plan(FILE *out, const char *lead, const json_t *plan) {
  json_t *name = describe_plan(plan);
  fputs(lead, out);
  wp_print_text(out, json_is_string(name) ? json_string_value(name) : "");
  json_decref(name);
  if (wp_integer_at(plan, "tiling_key"))
    fprintf(out, ", with tiling key %lld", wp_integer_at(plan, "tiling_key"));
  fputc('\n', out);
  wp_print_line(out, "  estimated device time: %s", wp_format_estimate(plan).text);
  size_t at;
  json_t *each;
  json_array_foreach(json_object_get(plan, "kernel_changes"), at, each) {
    wp_print_line(out, "  the kernel must change: %s", wp_text_at(each, "message"));
  }
  json_array_foreach(json_object_get(plan, "hazards"), at, each) {
    if (json_is_true(json_object_get(each, "spoils")))
      wp_print_line(out, "  %s: %s",
                    json_object_get(plan, "note") ? "the vendor's kernel SPOILS this job"
                                                  : "the unchanged kernel SPOILS it",
                    wp_text_at(each, "message"));
  }
  if (json_object_get(plan, "passed_over")) {
    wp_print_line(out, "  the planner passes over this strategy: %s", wp_text_at(plan, "passed_over"));
    wp_print_line(out, "  its authors had chips, so time both plans on one before you switch");
  }
}

static void print_advice(FILE *out, const json_t *tuning) {
  const bool keeps = says_keep(tuning);
  fprintf(out, "verdict: %s\n", wp_format_comparison(tuning).text);
  const bool is_sure = !json_object_get(tuning, "decided_by");
  if (!keeps) print_plan(out, is_sure ? "use " : "time on a chip: ", json_object_get(tuning, "best"));
  const bool is_own = *own_note(tuning);
  const json_t *fastest = json_object_get(tuning, "fastest");
  const bool needs_repair = keeps && fastest && wp_is_spoiled(json_object_get(tuning, "vendor"));
  const char *keep = needs_repair ? "only with a repaired kernel, keep" : "keep";
  fprintf(out, "%s the %s revision ", keeps ? keep : "in place of",
          is_own ? "default plan of" : "plan of the vendor's");
  wp_print_text(out, wp_text_at(tuning, "revision"));
  print_plan(out, ": ", json_object_get(tuning, "vendor"));
  if (is_own) wp_print_line(out, "  it is %s", own_note(tuning));
  if (keeps && !keeps_vendor(tuning))
    print_plan(out, "\nthe best within your choices is ", json_object_get(tuning, "best"));
  if (!fastest) return;
  print_plan(out, needs_repair ? "\notherwise use the fastest sound plan, " : "\nthe fastest found is ",
             fastest);
  wp_print_line(out, "  against the %s plan: %s", is_own ? "default" : "vendor's",
                wp_format_comparison(fastest).text);
}

void wp_print_tuning(FILE *out, json_t *tuning) {
  json_t *job = json_object_get(json_object_get(tuning, "best"), "job");
  print_advice(out, tuning);
  print_ranking(out, tuning);
  print_differences(out, tuning);
  print_search(out, tuning);
  print_candidates(out, json_object_get(tuning, "candidates"));
  fputs("\nthe best plan as a job\n  ", out);
  json_dumpf(job, out, JSON_ENSURE_ASCII | WP_AS_TYPED);
  fputs("\n\nthe best plan as flags\n ", out);
  print_flags(out, job);
  fputc('\n', out);
}
