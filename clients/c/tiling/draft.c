#include "clients/c/tiling/draft.h"

#include <stdlib.h>
#include <string.h>

#include "clients/c/json.h"

#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

static wp_launch_owner owner_named(const char *op_name, const wp_file_forms *forms) {
  // The scopes before a node's name say nothing of its type: a forward can be recomputed under "Gradients/".
  const char *slash = strrchr(op_name, '/');
  const char *name = slash ? slash + 1 : op_name;
  const char *own = wp_text_at(forms->logged_as, "own");
  if (*own && strcasestr(name, own)) return WP_OWN_OPERATOR;
  const json_t *others = json_object_get(forms->logged_as, "others");
  for (size_t i = 0; i < json_array_size(others); i++) {
    const char *word = json_string_value(json_array_get(others, i));
    if (word && strcasestr(name, word)) return WP_OTHER_OPERATOR;
  }
  const bool is_type = strspn(op_name, CAPITALS) > 0 &&
                       !op_name[strspn(op_name, CAPITALS "abcdefghijklmnopqrstuvwxyz0123456789")];
  return is_type && !strcasestr(own, op_name) ? WP_UNKNOWN_OPERATOR : WP_ANY_OPERATOR;
}

static bool is_unlogged(const wp_file_form *form, const char *name) {
  return wp_json_lists(json_object_get(form->log, "unlogged"), name);
}

// Whether the form's first mark is this field, as in "group.name:".
static bool is_mark(const wp_file_form *form, const char *field) {
  const char *mark = form->marks[0] ? form->marks[0] : "";
  const char *dot = strchr(mark, '.');
  const char *name = dot ? dot + 1 : mark;
  return strlen(field) == strcspn(name, ":") && strncmp(field, name, strlen(field)) == 0;
}

static void add_plain_name(wp_log_grammar *grammar, const char *name) {
  if (name && *name) json_object_set_new(grammar->meanings, name, json_pack("[s]", name));
}

void wp_log_grammar_init(wp_log_grammar *grammar, const wp_file_form *form, wp_choice *choice) {
  *grammar = (wp_log_grammar){form, choice, json_object(), json_array(), json_object()};
  bool is_late = false;
  for (size_t i = 0; i < json_array_size(form->fields); i++) {
    json_t *field = json_array_get(form->fields, i);
    const char *name = json_string_value(field);
    if (!name) continue;
    add_plain_name(grammar, name);
    if (!is_unlogged(form, name) && !json_object_get(json_object_get(form->log, "derived"), name))
      json_array_append(grammar->required, field);
    if (is_late) json_object_set_new(grammar->late, name, json_true());
    if (is_mark(form, name)) is_late = true;
  }
  const char *name;
  json_t *value;
  json_object_foreach(json_object_get(form->log, "cuts"), name, value) add_plain_name(grammar, name);
  json_object_foreach(json_object_get(form->log, "device"), name, value)
      add_plain_name(grammar, json_string_value(value));
  add_plain_name(grammar, wp_text_at(form->log, "value_bytes"));
  add_plain_name(grammar, wp_text_at(form->log, "index_bytes"));
  json_object_update(grammar->meanings, json_object_get(form->log, "aliases"));
}

void wp_log_grammar_free(wp_log_grammar *grammar) {
  json_decref(grammar->meanings);
  json_decref(grammar->required);
  json_decref(grammar->late);
}

bool wp_log_is_message(const wp_file_form *form, const char *line) {
  if (form->line_per_field) return false;
  for (const char *const *mark = form->marks; *mark; mark++) {
    if (strstr(line, *mark)) return !form->unless || !strstr(line, form->unless);
  }
  return false;
}

static bool starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

static bool marks_other_form(const wp_file_form *form, const wp_log_pair *pair) {
  return form->line_per_field && form->unless && strcmp(pair->name, form->unless) == 0;
}

bool wp_log_takes_pair(const wp_log_grammar *grammar, const wp_log_pair *pair) {
  const wp_file_form *form = grammar->form;
  bool is_qualified = form->line_per_field && form->marks[0] && !form->qualifiers[0];
  for (const char *const *each = form->qualifiers; *each && pair->qualifier_bytes; each++)
    is_qualified |= starts_with(pair->start, *each);
  return is_qualified && (json_object_get(grammar->meanings, pair->name) || marks_other_form(form, pair));
}

// From the back, since that is what a launch under way lacks.
static bool is_complete(const wp_draft *draft, const wp_log_grammar *grammar) {
  for (size_t i = json_array_size(grammar->required); i-- > 0;) {
    if (!json_object_get(draft->values, json_string_value(json_array_get(grammar->required, i))))
      return false;
  }
  return draft->line > 0;
}

static void offer(const wp_draft *draft, const wp_log_grammar *grammar) {
  if (draft->line == 0) return;
  const char *op_name = draft->op_name ? draft->op_name : "";
  wp_launch launch = {grammar->form, draft->values, NULL,
                      draft->line,   op_name,       owner_named(op_name, grammar->choice->forms)};
  if (draft->is_other_form && launch.owner != WP_OWN_OPERATOR) return;
  for (size_t i = 0; !launch.missing && i < json_array_size(grammar->required); i++) {
    const char *name = json_string_value(json_array_get(grammar->required, i));
    if (!json_object_get(draft->values, name)) launch.missing = name;
  }
  wp_choice_consider(grammar->choice, &launch);
}

// What describes the job is logged first, and perhaps under another name, so it can be kept.
static void start_anew(wp_draft *draft, const wp_log_grammar *grammar, bool keeps_job) {
  offer(draft, grammar);
  const char *name;
  json_t *value;
  void *next;
  if (!keeps_job) json_object_clear(draft->values);
  json_object_foreach_safe(draft->values, next, name, value) {
    if (!is_unlogged(grammar->form, name)) json_object_del(draft->values, name);
  }
  json_object_clear(draft->doubtful);
  draft->line = 0;
  draft->is_other_form = false;
}

static void take_name(wp_draft *draft, const wp_log_line *line) {
  if (!draft->values) *draft = (wp_draft){json_object(), json_object()};
  if (draft->op_name && strcmp(draft->op_name, line->op_name) == 0) return;
  free(draft->op_name);
  draft->op_name = strdup(line->op_name);
}

static void store(wp_draft *draft, const wp_log_grammar *grammar, const wp_log_pair *pair) {
  const json_t *names = json_object_get(grammar->meanings, pair->name);
  for (int i = 0; i < pair->count; i++) {
    const char *name = json_string_value(json_array_get(names, (size_t)i));
    if (name) json_object_set_new_nocheck(draft->values, name, json_integer(pair->numbers[i]));
  }
}

void wp_draft_add_message(wp_draft *draft, const wp_log_grammar *grammar, const wp_log_line *line) {
  if (strstr(line->text, grammar->form->marks[0])) start_anew(draft, grammar, true);
  if (draft->line == 0) {
    take_name(draft, line);
    draft->line = line->number;
  }
  wp_log_pair pair;
  for (const char *at = line->message; wp_log_pairs_next(&at, &pair);) store(draft, grammar, &pair);
  if (is_complete(draft, grammar)) start_anew(draft, grammar, false);
}

// One launch may log under several of the operator's own names.
static void follow_name(wp_draft *draft, const wp_log_grammar *grammar, const wp_log_line *line) {
  if (!draft->op_name || strcmp(draft->op_name, line->op_name) == 0) return;
  const wp_launch_owner before = owner_named(draft->op_name, grammar->choice->forms);
  if (before == WP_OWN_OPERATOR && owner_named(line->op_name, grammar->choice->forms) == before) return;
  const bool may_be_own = before == WP_ANY_OPERATOR || before == WP_OWN_OPERATOR;
  start_anew(draft, grammar, draft->line == 0 && may_be_own);
}

static bool is_beside_mark(const wp_file_form *form, const wp_log_pair *pair) {
  return !form->qualifiers[0] || strncmp(pair->start, form->marks[0], pair->qualifier_bytes) == 0;
}

// No line ends a launch, so it ends where the next begins: with the job, or with a name that comes again.
static void end_if_another_begins(wp_draft *draft, const wp_log_grammar *grammar, const wp_log_pair *pair) {
  const wp_file_form *form = grammar->form;
  const char *name = json_string_value(json_array_get(json_object_get(grammar->meanings, pair->name), 0));
  const bool is_beside = is_beside_mark(form, pair);
  if (!is_beside && is_unlogged(form, name)) {
    start_anew(draft, grammar, draft->line == 0);
    return;
  }
  if (draft->line == 0 || (is_beside && form->restates) || json_object_get(draft->doubtful, name)) return;
  const json_t *earlier = json_object_get(draft->values, name);
  if (name && !earlier) return;
  const bool contradicts = earlier && json_integer_value(earlier) != pair->numbers[0];
  if (contradicts || is_complete(draft, grammar)) start_anew(draft, grammar, false);
}

static void follow_launch(wp_draft *draft, const wp_log_grammar *grammar, const wp_log_line *line,
                          const wp_log_pair *pair) {
  const wp_file_form *form = grammar->form;
  end_if_another_begins(draft, grammar, pair);
  draft->is_other_form |= marks_other_form(form, pair);
  if (draft->line) {
    json_object_del(draft->doubtful, pair->name);
  } else if (is_beside_mark(form, pair) && json_object_get(grammar->late, pair->name)) {
    json_object_set_new(draft->doubtful, pair->name, json_true());
  }
  // The mark has a qualifier only if the form names any.
  const char *written = form->qualifiers[0] ? pair->start : pair->start + pair->qualifier_bytes;
  if (starts_with(written, form->marks[0])) draft->line = line->number;
}

void wp_draft_add_pair(wp_draft *draft, const wp_log_grammar *grammar, const wp_log_line *line,
                       const wp_log_pair *pair) {
  follow_name(draft, grammar, line);
  take_name(draft, line);
  if (grammar->form->line_per_field) follow_launch(draft, grammar, line, pair);
  store(draft, grammar, pair);
}

void wp_draft_end(wp_draft *draft, const wp_log_grammar *grammar) {
  offer(draft, grammar);
  json_decref(draft->values);
  json_decref(draft->doubtful);
  free(draft->op_name);
}
