#include "clients/cli/view/views.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "clients/c/text.h"
#include "clients/cli/view/figures.h"
#include "clients/cli/view/table.h"
#include "clients/cli/view/verdict.h"

enum { MOST_MOVES = 8 };

// Takes the rows.
static void print_rows(FILE *out, json_t *rows) {
  fputc('\n', out);
  wp_print_table(out, 2, rows);
}

static void print_changes(FILE *out, const json_t *changes) {
  json_t *rows = json_pack("[[ssss]]", "rule", "from", "to", "meaning");
  size_t at;
  json_t *change;
  json_array_foreach(changes, at, change) {
    const bool changes_kernel = json_is_true(json_object_get(change, "changes_kernel"));
    json_array_append_new(rows,
                          json_pack("[sIIs+]", wp_text_at(change, "rule"), wp_integer_at(change, "vendor"),
                                    wp_integer_at(change, "best"), wp_text_at(change, "meaning"),
                                    changes_kernel ? "; the kernel must be compiled to match" : ""));
  }
  print_rows(out, rows);
}

static void add_total(json_t *rows, const char *label, const json_t *total) {
  json_array_append_new(
      rows, json_pack("[sss]", label, wp_format_estimate(total).text, wp_format_comparison(total).text));
}

static void print_totals(FILE *out, const json_t *tuning, const json_t *advice) {
  json_t *rows = json_pack("[[sss]]", "", "estimated weighted total", "");
  const bool is_mixed = wp_integer_at(tuning, "own_plan_jobs") > 0;
  add_total(rows, is_mixed ? "the default plans" : "the vendor's rules", json_object_get(tuning, "vendor"));
  if (advice) {
    add_total(rows, "these rules", json_object_get(advice, "best"));
    add_total(rows, "on jobs left out", json_object_get(advice, "held_out"));
  }
  print_rows(out, rows);
}

static double time_in(const json_t *move, const char *plan) {
  return wp_real_at(json_object_get(move, plan), "time_us");
}

static const char *strategy_in(const json_t *move, const char *plan) {
  return wp_text_at(json_object_get(move, plan), "strategy");
}

static double saving_of(const json_t *move) {
  return wp_real_at(move, "weight") * (time_in(move, "vendor") - time_in(move, "best"));
}

static double effect_of(const json_t *move) { return fabs(saving_of(move)); }

static void print_largest_moves(FILE *out, json_t *moves) {
  json_t *rows = json_pack("[[ssssss]]", "job", "weight", "vendor", "", "these rules", "");
  json_t *largest = wp_largest_entries(moves, MOST_MOVES, effect_of);
  for (size_t i = 0; i < json_array_size(largest); i++) {
    const json_t *move = json_array_get(largest, i);
    json_array_append_new(
        rows, json_pack("[sossss]", wp_text_at(move, "name"), json_sprintf("%g", wp_real_at(move, "weight")),
                        strategy_in(move, "vendor"), wp_format_time(time_in(move, "vendor")).text,
                        strategy_in(move, "best"), wp_format_time(time_in(move, "best")).text));
  }
  json_decref(largest);
  print_rows(out, rows);
  if (json_array_size(moves) > MOST_MOVES)
    fprintf(out, "  and %zu more, which --json and --report list\n", json_array_size(moves) - MOST_MOVES);
}

static void print_moves(FILE *out, json_t *moves) {
  size_t switched = 0;
  size_t slowed = 0;
  size_t at;
  json_t *move;
  json_array_foreach(moves, at, move) {
    switched += strcmp(strategy_in(move, "vendor"), strategy_in(move, "best")) != 0;
    slowed += saving_of(move) < 0;
  }
  fprintf(out, "\n  jobs with another plan: %zu; with another strategy: %zu; slower: %zu\n",
          json_array_size(moves), switched, slowed);
  if (switched)
    fputs("  the planner's authors had chips, so time the jobs that change strategy on one\n", out);
  print_largest_moves(out, moves);
}

static void print_advice(FILE *out, const json_t *tuning, const json_t *advice) {
  print_changes(out, json_object_get(advice, "changes"));
  print_totals(out, tuning, advice);
  print_moves(out, json_object_get(advice, "moves"));
  fputs("\n  as flags: --revision ", out);
  wp_print_text(out, wp_text_at(tuning, "revision"));
  wp_print_choices(out, " --rules ", json_object_get(advice, "rules"));
  fputc('\n', out);
}

void wp_print_rule_tuning(FILE *out, json_t *tuning) {
  const bool keeps = json_array_size(json_object_get(tuning, "changes")) == 0;
  const json_t *fastest = json_object_get(tuning, "fastest");
  fprintf(out, "verdict: %s%s\n", wp_format_comparison(tuning).text,
          keeps && fastest ? " on jobs left out of the search" : "");
  const char *action =
      json_object_get(tuning, "decided_by") ? "time on a chip a change to these" : "change these";
  wp_print_line(out, "%s rules of the vendor's revision %s of %s, for %lld jobs", keeps ? "keep the" : action,
                wp_text_at(tuning, "revision"), wp_text_at(tuning, "op"), wp_integer_at(tuning, "job_count"));
  wp_print_own_plans(out, tuning);
  if (!keeps) print_advice(out, tuning, tuning);
  if (keeps && !fastest) print_totals(out, tuning, NULL);
  if (fastest) {
    fputs("\nthe fastest rules found, which are not advised\n", out);
    print_advice(out, tuning, fastest);
  }
  fprintf(out, "\nsettings evaluated: %s; parts of the jobs that were left out in turn: %lld\n",
          wp_format_counter(json_object_get(tuning, "evaluated")).text, wp_integer_at(tuning, "folds"));
}
