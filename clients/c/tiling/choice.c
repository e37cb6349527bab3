#include "clients/c/tiling/choice.h"

#include <stdio.h>
#include <stdlib.h>

#include "clients/c/json.h"
#include "clients/c/text.h"
#include "clients/c/tiling/structs.h"
#include "emulator/base/names.h"
#include "emulator/base/tensor.h"

// Nonsense in a log may wrap, here and below.
static uint64_t value_at(const json_t *values, const json_t *names, size_t position) {
  return (uint64_t)wp_integer_at(values, json_string_value(json_array_get(names, position)));
}

static uint64_t extent_of(const json_t *cut, const json_t *values) {
  enum { PIECE, LAST_PIECE, PIECES };
  return value_at(values, cut, PIECE) * (value_at(values, cut, PIECES) - 1) +
         value_at(values, cut, LAST_PIECE);
}

// Whether all that the launch says of its job's shape and window holds of the plan's.
static bool fits_geometry(const wp_launch *launch, const json_t *plan) {
  const json_t *planned = json_object_get(plan, "tiling");
  const json_t *job_fields = json_object_get(plan, "job_fields");
  for (size_t i = 0; i < json_array_size(job_fields); i++) {
    const char *name = json_string_value(json_array_get(job_fields, i));
    const json_t *logged = json_object_get(launch->values, name);
    if (logged && !json_equal(logged, json_object_get(planned, name))) return false;
  }
  const char *name;
  json_t *cut;
  json_object_foreach(json_object_get(launch->form->log, "cuts"), name, cut) {
    // A cut may be the very thing that is wrong, so a stated extent comes first.
    const json_t *stated = json_object_get(launch->values, name);
    const uint64_t extent = stated ? (uint64_t)json_integer_value(stated) : extent_of(cut, launch->values);
    const json_t *own = json_object_get(planned, name);
    if (extent != (own ? (uint64_t)json_integer_value(own) : extent_of(cut, planned))) return false;
  }
  return true;
}

static bool fits_type(const wp_launch *launch, const char *key, const json_t *tensor) {
  const json_t *logged = json_object_get(launch->values, wp_text_at(launch->form->log, key));
  const int dtype = wp_name_find(WP_NAMES(wp_dtypes), wp_text_at(tensor, "dtype"));
  return !logged || dtype < 0 || json_integer_value(logged) == wp_dtypes[dtype].bytes;
}

// Indices are a forward's second output, and a backward's second input.
static bool fits_types(const wp_launch *launch, const json_t *plan) {
  const json_t *inputs = json_object_get(plan, "inputs");
  const json_t *with_indices = json_array_size(inputs) > 1 ? inputs : json_object_get(plan, "outputs");
  return fits_type(launch, "value_bytes", json_array_get(inputs, 0)) &&
         fits_type(launch, "index_bytes", json_array_get(with_indices, 1));
}

static json_t *derived_size(const json_t *rule, const json_t *values) {
  const json_t *factors = json_object_get(rule, "factors");
  uint64_t elements = 1;
  for (size_t i = 0; i < json_array_size(factors); i++) elements *= value_at(values, factors, i);
  const uint64_t multiple = (uint64_t)wp_max(wp_integer_at(rule, "multiple"), 1);
  const uint64_t bytes =
      (elements + multiple - 1) / multiple * multiple * (uint64_t)wp_integer_at(rule, "element_bytes");
  return json_integer((json_int_t)bytes);
}

// The fields that it states, and those that follow from them. `plan` may be NULL.
static json_t *fields_of(const wp_launch *launch, const json_t *plan) {
  json_t *fields = json_object();
  for (size_t i = 0; i < json_array_size(launch->form->fields); i++) {
    const char *name = json_string_value(json_array_get(launch->form->fields, i));
    json_t *logged = json_object_get(launch->values, name);
    const json_t *rule = json_object_get(json_object_get(launch->form->log, "derived"), name);
    if (logged) {
      json_object_set(fields, name, logged);
    } else if (rule && wp_integer_at(json_object_get(plan, "tiling"), name)) {
      json_object_set_new(fields, name, derived_size(rule, launch->values));
    }
  }
  return fields;
}

static const json_t *plan_for(const wp_choice *choice, const wp_file_form *form) {
  return choice->plans[form - choice->forms->forms];
}

static wp_log_fit fit_of(const wp_launch *launch, const json_t *plan) {
  if (launch->owner == WP_OTHER_OPERATOR) return WP_FIT_OTHER_OPERATOR;
  if (!plan || !fits_geometry(launch, plan)) return WP_FIT_OTHER_JOB;
  if (launch->owner == WP_UNKNOWN_OPERATOR) return WP_FIT_UNKNOWN_OPERATOR;
  return fits_types(launch, plan) ? WP_FIT_WHOLE : WP_FIT_OTHER_TYPES;
}

// Takes the fields.
static wp_tiling_candidate candidate_of(const wp_launch *launch, json_t *fields, wp_log_fit fit) {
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

static void add_candidate(wp_choice *choice, const wp_launch *launch, wp_log_fit fit) {
  json_t *fields = fields_of(launch, plan_for(choice, launch->form));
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

void wp_choice_consider(wp_choice *choice, const wp_launch *launch) {
  if (launch->missing) {
    consider_fragment(choice, launch);
    return;
  }
  const json_t *plan = plan_for(choice, launch->form);
  const wp_log_fit fit = fit_of(launch, plan);
  if (fit != WP_FIT_OTHER_OPERATOR) choice->launches++;
  if (launch->line == choice->picked_line && !choice->picked.form)
    choice->picked = candidate_of(launch, fields_of(launch, plan), fit);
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
  const wp_log_fit fit = choice->candidates[0].fit;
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
