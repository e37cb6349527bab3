#include "clients/cli/view/views.h"

#include <stdbool.h>
#include <string.h>

#include "clients/cli/view/figures.h"
#include "clients/cli/view/table.h"
#include "clients/cli/view/verdict.h"

// Takes both.
static json_t *joined(json_t *text, json_t *more) {
  json_t *both = json_sprintf("%s%s", json_string_value(text), json_string_value(more));
  json_decref(text);
  json_decref(more);
  return both;
}

static json_t *describe_comparison(const json_t *comparison) {
  json_t *text = json_string(wp_format_comparison(comparison).text);
  json_int_t sampled = wp_integer_at(comparison, "sampled_jobs");
  if (sampled > 0) text = joined(text, json_sprintf(" (judged on a sample of %lld jobs)", sampled));
  const char *refusal = wp_text_at(json_object_get(comparison, "error"), "message");
  return *refusal ? joined(text, json_sprintf(" (%s)", refusal)) : text;
}

json_t *wp_describe_winner(const json_t *winner) {
  const json_t *leaders = json_object_get(winner, "variants");
  json_t *text = json_string("");
  for (size_t i = 0; i < json_array_size(leaders); i++)
    text = joined(text, json_sprintf("%s%s", i ? " = " : "", json_string_value(json_array_get(leaders, i))));
  if (!json_object_get(winner, "verdict")) return joined(text, json_string(", which has no rival"));
  if (strcmp(wp_text_at(winner, "verdict"), "same") == 0)
    return joined(text, json_string(": a tie, within 3%"));
  return joined(joined(text, json_sprintf(" against %s: ", wp_text_at(winner, "against"))),
                describe_comparison(winner));
}

static json_t *against_first(const json_t *total, const json_t *first) {
  const json_t *against = json_object_get(total, "against_first");
  if (!against) return total == first ? json_null() : json_string("no job ran under both");
  json_int_t shared = wp_integer_at(against, "jobs");
  if (shared == wp_integer_at(total, "jobs") && shared == wp_integer_at(first, "jobs"))
    return describe_comparison(against);
  return joined(json_sprintf("on the %lld that both ran, %s against %s: ", shared,
                             wp_format_time(wp_real_at(against, "time_us")).text,
                             wp_format_time(wp_real_at(against, "first_us")).text),
                describe_comparison(against));
}

static void print_winner(FILE *out, const json_t *result) {
  if (!json_object_get(result, "winner")) return;
  json_t *text = wp_describe_winner(json_object_get(result, "winner"));
  wp_print_line(out, "Least total (estimate): %s.", json_string_value(text));
  json_decref(text);
}

void wp_print_sweep_totals(FILE *out, const json_t *result) {
  const json_t *totals = json_object_get(result, "totals");
  const json_t *first = json_array_get(totals, 0);
  size_t job_count = json_array_size(json_object_get(result, "jobs"));
  bool compares = json_array_size(totals) > 1;
  bool is_partial = false;
  json_t *table = json_pack("[[ssssso*]]", "variant", "revision", "jobs", "total", "range",
                            compares ? json_sprintf("against %s", wp_text_at(first, "variant")) : NULL);
  for (size_t i = 0; i < json_array_size(totals); i++) {
    const json_t *total = json_array_get(totals, i);
    size_t jobs = (size_t)wp_integer_at(total, "jobs");
    is_partial |= jobs < job_count;
    json_array_append_new(
        table,
        json_pack("[sOosso*]", wp_text_at(total, "variant"), json_object_get(total, "revisions"),
                  jobs < job_count ? json_sprintf("%zu of %zu", jobs, job_count) : json_sprintf("%zu", jobs),
                  jobs ? wp_format_time(wp_real_at(total, "time_us")).text : "-",
                  jobs ? wp_format_range(total).text : "-", compares ? against_first(total, first) : NULL));
  }
  fputs("\nWeighted total of device time (estimate)\n", out);
  wp_print_table(out, 2, table);
  if (is_partial)
    fputs(
        "A total covers only the jobs that its variant ran. One that lacks a job that another ran cannot "
        "win.\n",
        out);
  if (wp_integer_at(result, "estimated_again") > 0)
    fprintf(out, "Kept rows without a range, estimated again for this summary: %lld.\n",
            wp_integer_at(result, "estimated_again"));
  if (json_array_size(json_object_get(result, "mismatches")) > 0)
    fputs("Some outputs DIFFER, as listed below, so a faster variant may be wrong.\n", out);
  if (json_array_size(json_object_get(result, "spoiled")) > 0)
    fputs("Some plans SPOIL memory or results on the chip, as listed below, so a winner may be wrong.\n",
          out);
  wp_print_own_plans(out, result);
  print_winner(out, result);
}
