#include "clients/cli/view/sweep_report.h"

#include <string.h>

#include "clients/cli/sweep/row.h"
#include "clients/cli/view/table.h"

enum { MOST_LINES = 40, VARIANTS_PER_TABLE = 6 };

// Takes the table, whose first row is its header. An empty one is not shown.
static void print_section(FILE *out, const char *title, json_t *table) {
  size_t lines = json_array_size(table) - 1;
  while (json_array_size(table) > MOST_LINES + 1) json_array_remove(table, json_array_size(table) - 1);
  if (lines > 0) {
    fprintf(out, "\n%s\n", title);
    wp_print_table(out, 2, table);
  }
  if (lines > MOST_LINES) fprintf(out, "  and %zu more, which --json gives\n", lines - MOST_LINES);
  json_decref(table);
}

static json_t *outcome(const json_t *row) {
  if (!row) return json_string("unfinished");
  if (*wp_row_error(row)) return json_string(wp_row_error(row));
  const char *strategy = json_object_get(row, "source") ? "user's kernel" : wp_text_at(row, "strategy");
  bool implied = strcmp(strategy, wp_text_at(row, "variant")) == 0;
  return json_sprintf("%.2f%s%s", wp_row_estimate(row), implied ? "" : " ", implied ? "" : strategy);
}

// For each job that has a row, a map of its rows by variant.
static json_t *group_by_job(const json_t *rows) {
  json_t *jobs = json_object();
  for (size_t i = 0; i < json_array_size(rows); i++) {
    json_t *row = json_array_get(rows, i);
    const char *id = wp_text_at(row, "job_id");
    if (!json_object_get(jobs, id)) json_object_set_new(jobs, id, json_object());
    json_object_set(json_object_get(jobs, id), wp_text_at(row, "variant"), row);
  }
  return jobs;
}

static json_t *estimates(json_t *jobs, const json_t *variants, size_t first) {
  size_t count = json_array_size(variants);
  size_t end = first + VARIANTS_PER_TABLE < count ? first + VARIANTS_PER_TABLE : count;
  json_t *table = json_pack("[[s]]", "job");
  for (size_t i = first; i < end; i++)
    json_array_append(json_array_get(table, 0), json_array_get(variants, i));
  const char *id;
  json_t *rows;
  json_object_foreach(jobs, id, rows) {
    json_t *line = json_pack("[s]", wp_text_at(json_object_iter_value(json_object_iter(rows)), "name"));
    for (size_t i = first; i < end; i++)
      json_array_append_new(line,
                            outcome(json_object_get(rows, json_string_value(json_array_get(variants, i)))));
    json_array_append_new(table, line);
  }
  return table;
}

// These give one line of a table, or NULL for none.

static json_t *total_line(const json_t *total) {
  const json_t *speedup = json_object_get(total, "speedup");
  return json_pack("[sOOOOo]", wp_text_at(total, "variant"), json_object_get(total, "ran"),
                   json_object_get(total, "illegal"), json_object_get(total, "failed"),
                   json_object_get(total, "fastest"),
                   json_is_real(speedup) ? json_sprintf("%.2fx", json_real_value(speedup)) : json_null());
}

static json_t *error_line(const json_t *row, bool illegal) {
  const char *code = wp_row_error(row);
  if (!*code || (strcmp(code, wp_code_names[WP_ILLEGAL_TILING]) == 0) != illegal) return NULL;
  return json_pack("[sss]", wp_text_at(row, "name"), wp_text_at(row, "variant"),
                   wp_text_at(json_object_get(row, "error"), "message"));
}

static json_t *illegal_line(const json_t *row) { return error_line(row, true); }
static json_t *failure_line(const json_t *row) { return error_line(row, false); }

static json_t *mismatch_line(const json_t *item) {
  return json_pack("[sss]", wp_text_at(item, "name"), wp_text_at(item, "variant"),
                   wp_text_at(item, "differs_from"));
}

static json_t *crossover_line(const json_t *item) {
  const json_t *from = json_object_get(item, "from");
  const json_t *to = json_object_get(item, "to");
  return json_pack("[ssosso]", wp_text_at(from, "name"), wp_text_at(from, "variant"), outcome(from),
                   wp_text_at(to, "name"), wp_text_at(to, "variant"), outcome(to));
}

static json_t *move_line(const json_t *item) {
  const json_t *to = json_object_get(item, "to");
  return json_pack("[ssooo]", wp_text_at(to, "name"), wp_text_at(to, "variant"),
                   outcome(json_object_get(item, "from")), outcome(to),
                   json_sprintf("%.2fx", json_real_value(json_object_get(item, "speedup"))));
}

static json_t *change_line(const json_t *item) {
  const json_t *to = json_object_get(item, "to");
  return json_pack("[sssoo]", wp_text_at(to, "name"), wp_text_at(to, "variant"), wp_text_at(item, "change"),
                   outcome(json_object_get(item, "from")), outcome(to));
}

static const struct {
  const char *title, *list;
  json_t *(*line)(const json_t *item);
  const char *header[7];
} sections[] = {
    {"Illegal tilings", "rows", illegal_line, {"job", "variant", "reason"}},
    {"Variants (estimated speed-up over the first, as a geometric mean)",
     "totals",
     total_line,
     {"variant", "ran", "illegal", "failed", "fastest in", "speed-up"}},
    {"Jobs that move to another strategy (estimates in us)",
     "moves",
     move_line,
     {"job", "variant", "from", "to", "speed-up"}},
    {"Crossovers",
     "crossovers",
     crossover_line,
     {"at", "fastest", "estimate (us)", "but at", "fastest", "estimate (us)"}},
    {"Changes since the baseline (estimates in us)",
     "changes",
     change_line,
     {"job", "variant", "change", "was", "is"}},
    {"Failures", "rows", failure_line, {"job", "variant", "reason"}},
    {"Outputs that DIFFER", "mismatches", mismatch_line, {"job", "variant", "differs from"}},
};

static void print_verdicts(FILE *out, const json_t *result) {
  fputc('\n', out);
  if (!json_is_true(json_object_get(result, "ran"))) {
    fputs("No data was run, so outputs were not compared.\n", out);
  } else if (json_array_size(json_object_get(result, "variants")) > 1 &&
             json_array_size(json_object_get(result, "mismatches")) == 0) {
    fputs("Outputs agree by digest wherever variants ran the same computation.\n", out);
  }
  if (json_object_get(result, "changes")) {
    fprintf(out, "Baseline: %d rows compared, %zu changed, %d not in it.\n",
            (int)json_integer_value(json_object_get(result, "compared")),
            json_array_size(json_object_get(result, "changes")),
            (int)json_integer_value(json_object_get(result, "unmatched")));
  }
  int unfinished = (int)wp_integer_at(result, "unfinished");
  if (unfinished > 0)
    fprintf(out, "The sweep stopped early. Unfinished rows, which this leaves out: %d.\n", unfinished);
}

void wp_print_sweep(FILE *out, json_t *result) {
  json_t *jobs = group_by_job(json_object_get(result, "rows"));
  const json_t *variants = json_object_get(result, "variants");
  int resumed = (int)json_integer_value(json_object_get(result, "resumed"));
  fprintf(out, "jobs: %zu, variants: %zu", json_object_size(jobs), json_array_size(variants));
  if (resumed > 0) fprintf(out, ", rows kept from before: %d", resumed);
  int foreign = (int)wp_integer_at(result, "resumed_from_other_releases");
  if (foreign > 0) fprintf(out, " (%d from another release, whose estimates may differ)", foreign);
  fputc('\n', out);
  for (size_t first = 0; first < json_array_size(variants); first += VARIANTS_PER_TABLE)
    print_section(out, "Device time in us (estimate)", estimates(jobs, variants, first));
  json_decref(jobs);
  for (size_t s = 0; s < sizeof sections / sizeof sections[0]; s++) {
    json_t *table = json_pack("[[]]");
    for (const char *const *name = sections[s].header; *name; name++)
      json_array_append_new(json_array_get(table, 0), json_string(*name));
    const json_t *list = json_object_get(result, sections[s].list);
    for (size_t i = 0; i < json_array_size(list); i++)
      json_array_append_new(table, sections[s].line(json_array_get(list, i)));
    print_section(out, sections[s].title, table);
  }
  print_verdicts(out, result);
}
