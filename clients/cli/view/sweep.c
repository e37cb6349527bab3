#include "clients/cli/view/views.h"

#include <stdlib.h>
#include <string.h>

#include "clients/c/text.h"
#include "clients/cli/sweep/row.h"
#include "clients/cli/view/table.h"
#include "clients/cli/view/verdict.h"
#include "emulator/base/numbers.h"

enum { MOST_ON_A_TERMINAL = 100, VARIANTS_PER_TABLE = 6 };

// Of a list's entries. A file or a pipe gets all.
static size_t count_shown(FILE *out, size_t count) {
  return count > MOST_ON_A_TERMINAL && wp_terminal_width(out) > 0 ? MOST_ON_A_TERMINAL : count;
}

static void print_omission(FILE *out, size_t count) {
  if (count > 0) fprintf(out, "  and %zu more, which a pipe, --report or --json gets\n", count);
}

// Takes the table, whose first row is its header. An empty one is not shown.
static void print_section(FILE *out, const char *title, json_t *table) {
  size_t lines = json_array_size(table) - 1;
  size_t shown = count_shown(out, lines);
  while (json_array_size(table) > shown + 1) json_array_remove(table, json_array_size(table) - 1);
  if (lines > 0) {
    fprintf(out, "\n%s\n", title);
    wp_print_table(out, 2, json_incref(table));
  }
  print_omission(out, lines - shown);
  json_decref(table);
}

static json_t *outcome_in(const json_t *row, double time_us) {
  if (!row) return json_string("unfinished");
  if (*wp_row_error(row)) return json_string(wp_row_error(row));
  const char *strategy = json_object_get(row, "source") ? "user's kernel" : wp_text_at(row, "strategy");
  bool implied = strcmp(strategy, wp_text_at(row, "variant")) == 0;
  return json_sprintf("%.2f%s%s", time_us, implied ? "" : " ", implied ? "" : strategy);
}

static json_t *outcome(const json_t *row) { return outcome_in(row, wp_row_estimate(row)); }

// `standing` is the row's entry in its job's `variants`.
static json_t *judged_outcome(const json_t *row, const json_t *standing) {
  if (row && !*wp_row_error(row) && json_is_null(standing)) return json_string("not estimated again");
  return outcome_in(row, wp_real_at(standing, "time_us"));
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

static json_t *estimates(const json_t *result, const json_t *rows_by_job, size_t first) {
  const json_t *variants = json_object_get(result, "variants");
  const json_t *jobs = json_object_get(result, "jobs");
  size_t count = json_array_size(variants);
  size_t end = first + VARIANTS_PER_TABLE < count ? first + VARIANTS_PER_TABLE : count;
  json_t *table = json_pack("[[ss]]", "job", "weight");
  for (size_t i = first; i < end; i++)
    json_array_append(json_array_get(table, 0), json_array_get(variants, i));
  for (size_t at = 0; at < json_array_size(jobs); at++) {
    const json_t *job = json_array_get(jobs, at);
    const json_t *rows = json_object_get(rows_by_job, wp_text_at(job, "job_id"));
    json_t *line = json_pack("[so]", wp_text_at(job, "name"), json_sprintf("%g", wp_real_at(job, "weight")));
    for (size_t i = first; i < end; i++) {
      json_array_append_new(
          line, judged_outcome(json_object_get(rows, json_string_value(json_array_get(variants, i))),
                               json_array_get(json_object_get(job, "variants"), i)));
    }
    json_array_append_new(table, line);
  }
  return table;
}

// The winner's line gives its closest rival, which may leave open what it gains over the first.
static void print_gain(FILE *out, const json_t *variants, const json_t *job, const char *leader) {
  const char *first = json_string_value(json_array_get(variants, 0));
  if (strcmp(wp_text_at(json_object_get(job, "winner"), "against"), first) == 0) return;
  for (size_t i = 1; i < json_array_size(variants); i++) {
    const json_t *standing = json_array_get(json_object_get(job, "variants"), i);
    if (strcmp(json_string_value(json_array_get(variants, i)), leader) == 0 &&
        json_object_get(standing, "verdict"))
      wp_print_line(out, "    against %s: %s", first, wp_format_comparison(standing).text);
  }
}

// The job stays on one line, so that it can be copied.
static void print_winner(FILE *out, const json_t *variants, const json_t *job, json_t *rows) {
  const json_t *winner = json_object_get(job, "winner");
  const json_t *row = json_object_iter_value(json_object_iter(rows));
  if (winner) {
    const char *leader = json_string_value(json_array_get(json_object_get(winner, "variants"), 0));
    json_t *verdict = wp_describe_winner(winner);
    wp_print_line(out, "  %s: %s", wp_text_at(job, "name"), json_string_value(verdict));
    json_decref(verdict);
    print_gain(out, variants, job, leader);
    row = json_object_get(rows, leader);
  } else {
    wp_print_line(out, "  %s", wp_text_at(job, "name"));
  }
  char *text = json_dumps(json_object_get(row, "job"), JSON_COMPACT | JSON_ENSURE_ASCII | WP_AS_TYPED);
  wp_print_line(out, "    %s", text);
  free(text);
}

static void print_winners(FILE *out, const json_t *result, const json_t *rows_by_job) {
  const json_t *variants = json_object_get(result, "variants");
  const json_t *jobs = json_object_get(result, "jobs");
  size_t shown = count_shown(out, json_array_size(jobs));
  fprintf(out, "\nEach job%s, as `warpool run --job` takes it\n",
          json_array_size(variants) > 1 ? " under its fastest variant (estimate)" : "");
  for (size_t i = 0; i < shown; i++) {
    const json_t *job = json_array_get(jobs, i);
    print_winner(out, variants, job, json_object_get(rows_by_job, wp_text_at(job, "job_id")));
  }
  print_omission(out, json_array_size(jobs) - shown);
}

// These give one line of a table, or NULL for none.

static json_t *total_line(const json_t *total) {
  return json_pack("[sOOOOO]", wp_text_at(total, "variant"), json_object_get(total, "ran"),
                   json_object_get(total, "illegal"), json_object_get(total, "failed"),
                   json_object_get(total, "fastest"), json_object_get(total, "wins"));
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

static json_t *spoiled_line(const json_t *item) {
  return json_pack("[ssss]", wp_text_at(item, "name"), wp_text_at(item, "variant"), wp_text_at(item, "code"),
                   wp_text_at(item, "message"));
}

static json_t *leader(const json_t *side) {
  const char *verdict = wp_text_at(json_object_get(side, "winner"), "verdict");
  if (!*verdict || strcmp(verdict, "better") == 0) return json_string(wp_text_at(side, "variant"));
  return json_sprintf("%s (%s)", wp_text_at(side, "variant"),
                      strcmp(verdict, "same") == 0 ? "a tie" : verdict);
}

static json_t *crossover_line(const json_t *item) {
  const json_t *from = json_object_get(item, "from");
  const json_t *to = json_object_get(item, "to");
  return json_pack("[soosoo]", wp_text_at(from, "name"), leader(from), outcome(from), wp_text_at(to, "name"),
                   leader(to), outcome(to));
}

static json_t *move_line(const json_t *item) {
  const json_t *to = json_object_get(item, "to");
  return json_pack("[ssoos]", wp_text_at(to, "name"), wp_text_at(to, "variant"),
                   outcome(json_object_get(item, "from")), outcome(to), wp_format_comparison(item).text);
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
    {"Jobs of each variant (fastest: within 3% of the best estimate; won: better than every other)",
     "totals",
     total_line,
     {"variant", "ran", "illegal", "failed", "fastest", "won"}},
    {"Jobs that move to another strategy (estimates in us)",
     "moves",
     move_line,
     {"job", "variant", "from", "to", "verdict"}},
    {"Crossovers",
     "crossovers",
     crossover_line,
     {"at", "fastest", "estimate (us)", "but at", "fastest", "estimate (us)"}},
    {"Changes since the baseline (estimates in us)",
     "changes",
     change_line,
     {"job", "variant", "change", "was", "is"}},
    {"Plans that SPOIL memory or results on the chip (warpool's run lacks these defects)",
     "spoiled",
     spoiled_line,
     {"job", "variant", "hazard", "reason"}},
    {"Failures", "rows", failure_line, {"job", "variant", "reason"}},
    {"Outputs that DIFFER", "mismatches", mismatch_line, {"job", "variant", "differs from"}},
};

static void print_verdicts(FILE *out, const json_t *result) {
  if (!json_is_true(json_object_get(result, "ran"))) {
    fputs("\nNo data was run, so outputs were not compared.\n", out);
  } else if (json_array_size(json_object_get(result, "variants")) > 1 &&
             json_array_size(json_object_get(result, "mismatches")) == 0) {
    fputs("\nOutputs agree by digest wherever variants ran the same computation.\n", out);
  }
  if (json_object_get(result, "changes")) {
    fprintf(out, "\nBaseline: %d rows compared, %zu changed, %d not in it.\n",
            (int)wp_integer_at(result, "compared"), json_array_size(json_object_get(result, "changes")),
            (int)wp_integer_at(result, "unmatched"));
  }
  int unfinished = (int)wp_integer_at(result, "unfinished");
  if (unfinished > 0)
    fprintf(out, "\nThe sweep stopped early. Unfinished rows, which this leaves out: %d.\n", unfinished);
}

void wp_print_sweep(FILE *out, json_t *result) {
  json_t *jobs = group_by_job(json_object_get(result, "rows"));
  const json_t *variants = json_object_get(result, "variants");
  int resumed = (int)wp_integer_at(result, "resumed");
  fprintf(out, "jobs: %zu, variants: %zu", json_object_size(jobs), json_array_size(variants));
  if (resumed > 0) fprintf(out, ", rows kept from before: %d", resumed);
  int others = (int)wp_integer_at(result, "rows_of_other_releases");
  if (others > 0) fprintf(out, ", rows of another release left out: %d", others);
  fputc('\n', out);
  if (json_object_size(jobs) == 0) {
    json_decref(jobs);
    return;
  }
  wp_print_sweep_totals(out, result);
  for (size_t first = 0; first < json_array_size(variants); first += VARIANTS_PER_TABLE)
    print_section(out, "Device time in us (estimate)", estimates(result, jobs, first));
  print_winners(out, result, jobs);
  json_decref(jobs);
  for (int s = 0; s < WP_COUNT(sections); s++) {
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
