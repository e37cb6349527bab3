#include "clients/c/tiling/choice.h"

#include <stdio.h>
#include <stdlib.h>

#include "clients/c/json.h"
#include "clients/c/text.h"
#include "clients/c/tiling/fit.h"
#include "clients/c/tiling/structs.h"

static const json_t *plan_for(const wp_choice *choice, const wp_file_form *form) {
  return choice->plans[form - choice->forms->forms];
}

static wp_fit fit_of(const wp_launch *launch, const json_t *plan) {
  if (launch->owner == WP_OTHER_OPERATOR) return WP_FIT_OTHER_OPERATOR;
  if (!plan || !wp_launch_fits_geometry(launch, plan)) return WP_FIT_OTHER_JOB;
  if (launch->owner == WP_UNKNOWN_OPERATOR) return WP_FIT_UNKNOWN_OPERATOR;
  return wp_launch_fits_types(launch, plan) ? WP_FIT_WHOLE : WP_FIT_OTHER_TYPES;
}

// Takes the fields.
static wp_tiling_candidate candidate_of(const wp_launch *launch, json_t *fields, wp_fit fit) {
  wp_tiling_candidate candidate = {.form = launch->form,
                                   .fields = fields,
                                   .logged = json_object(),
                                   .op_name = wp_json_text(launch->op_name),
                                   .line = launch->line,
                                   .launches = 1,
                                   .fit = fit};
  const char *key;
  json_t *name;
  json_object_foreach(json_object_get(launch->form->log, "device"), key, name)
      wp_copy_fields(candidate.logged, launch->values, (const char *[]){json_string_value(name), NULL});
  return candidate;
}

static void free_candidate(wp_tiling_candidate *candidate) {
  json_decref(candidate->fields);
  json_decref(candidate->logged);
  json_decref(candidate->op_name);
}

static void drop_candidates(wp_choice *choice) {
  while (choice->count > 0) free_candidate(&choice->candidates[--choice->count]);
  choice->has_more = false;
}

static void add_candidate(wp_choice *choice, const wp_launch *launch, wp_fit fit) {
  json_t *fields = wp_launch_fields(launch, plan_for(choice, launch->form));
  wp_tiling_candidate *same = choice->candidates, *end = same + choice->count;
  while (same < end && !(same->form == launch->form && json_equal(same->fields, fields))) same++;
  if (same < end) {
    same->launches++;
    if (launch->line < same->line) same->line = launch->line;
  } else if (choice->count < WP_MOST_CANDIDATES) {
    choice->candidates[choice->count++] = candidate_of(launch, json_incref(fields), fit);
  } else {
    choice->has_more = true;
  }
  json_decref(fields);
}

// The picked line's comes first, and then the longest.
static void consider_fragment(wp_choice *choice, const wp_launch *launch) {
  const size_t size = launch->line == choice->picked_line ? SIZE_MAX : json_object_size(launch->values);
  if (launch->owner == WP_OTHER_OPERATOR || size <= choice->fragment_size) return;
  wp_error_set(&choice->fragment, WP_INVALID_ARGUMENT,
               "the log of %s from line %d has no 64-bit integer for %s; is it cut short?",
               launch->form->strategy, launch->line, launch->missing);
  choice->fragment_line = launch->line;
  choice->fragment_size = size;
}

void wp_choice_consider(void *context, const wp_launch *launch) {
  wp_choice *choice = context;
  if (launch->missing) {
    consider_fragment(choice, launch);
    return;
  }
  const json_t *plan = plan_for(choice, launch->form);
  const wp_fit fit = fit_of(launch, plan);
  if (fit != WP_FIT_OTHER_OPERATOR) choice->launches++;
  if (launch->line == choice->picked_line && !choice->picked.form)
    choice->picked = candidate_of(launch, wp_launch_fields(launch, plan), fit);
  if (choice->count > 0 && fit < choice->candidates[0].fit) return;
  if (choice->count > 0 && fit > choice->candidates[0].fit) drop_candidates(choice);
  add_candidate(choice, launch, fit);
}

const wp_tiling_candidate *wp_choice_winner(const wp_choice *choice) {
  if (choice->picked_line) return choice->picked.form ? &choice->picked : NULL;
  if (choice->count != 1 || choice->candidates[0].fit == WP_FIT_OTHER_OPERATOR) return NULL;
  return &choice->candidates[0];
}

static int by_line(const void *a, const void *b) {
  return ((const wp_tiling_candidate *)a)->line - ((const wp_tiling_candidate *)b)->line;
}

// A plan has a number from 2^63 on as text.
static bool is_as_planned(const json_t *logged, const json_t *planned) {
  if (!json_is_string(planned)) return json_equal(logged, planned);
  return json_integer_value(logged) == wp_word_of_text(json_string_value(planned), NULL);
}

static int count_differences(const wp_tiling_candidate *candidate, const json_t *plan) {
  int count = 0;
  const char *name;
  json_t *value;
  json_object_foreach(candidate->fields, name, value) {
    if (!is_as_planned(value, json_object_get(json_object_get(plan, "tiling"), name))) count++;
  }
  return count;
}

static void print_reason(const wp_choice *choice, FILE *out) {
  const wp_fit fit = choice->candidates[0].fit;
  if (choice->picked_line) {
    fprintf(out, "line %d starts no tiling of %s, unlike these", choice->picked_line, choice->forms->op);
  } else if (fit == WP_FIT_OTHER_OPERATOR) {
    fprintf(out, "only other operators than %s log tilings", choice->forms->op);
  } else if (fit == WP_FIT_OTHER_JOB) {
    fputs("none of these tilings has the job's geometry", out);
  } else {
    fprintf(out, "%s%d different tilings fit the job", choice->has_more ? "over " : "", choice->count);
  }
}

static json_t *print_candidate(const wp_tiling_candidate *candidate, const json_t *plan, FILE *out) {
  const char *op_name = json_string_value(candidate->op_name);
  const int differences = count_differences(candidate, plan);
  fprintf(out, "line %d (%s%s%s", candidate->line, candidate->form->strategy,
          op_name && *op_name ? " of " : "", op_name ? op_name : "");
  if (plan && differences == 0) fputs(", as planned", out);
  if (plan && differences > 0)
    fprintf(out, ", %d %s", differences, differences == 1 ? "field differs" : "fields differ");
  fputc(')', out);
  return json_pack("{si ss sO si sO}", "line", candidate->line, "strategy", candidate->form->strategy,
                   "op_name", candidate->op_name, "launches", candidate->launches, "tiling",
                   candidate->fields);
}

json_t *wp_choice_explain(wp_choice *choice) {
  char *text = NULL;
  size_t bytes = 0;
  FILE *out = open_memstream(&text, &bytes);
  if (!out) return NULL;
  qsort(choice->candidates, (size_t)choice->count, sizeof choice->candidates[0], by_line);
  print_reason(choice, out);
  json_t *listed = json_array();
  for (const wp_tiling_candidate *each = choice->candidates; each < choice->candidates + choice->count;
       each++) {
    fputs(each == choice->candidates ? ": " : ", ", out);
    json_array_append_new(listed, print_candidate(each, plan_for(choice, each->form), out));
  }
  if (choice->has_more) fputs(", and more", out);
  const bool is_written = fclose(out) == 0;
  json_t *explanation = json_pack("{ss so}", "message", is_written ? text : NULL, "candidates", listed);
  free(text);
  return explanation;
}

void wp_choice_free(wp_choice *choice) {
  drop_candidates(choice);
  free_candidate(&choice->picked);
}
