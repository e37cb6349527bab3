// A launch of one form while its lines come in. Other operators log the same names before and after it.
#pragma once

#include "clients/c/tiling/choice.h"
#include "clients/c/tiling/log_lines.h"

// A form's names, for quick look-up.
typedef struct {
  const wp_file_form *form;
  wp_choice *choice;  // which is offered each launch
  json_t *meanings;   // a logged name -> the name of each of its numbers
  json_t *required;   // a list of the fields that every launch logs
  json_t *late;       // as keys, the fields that follow its mark, if that is a field
} wp_log_grammar;

void wp_log_grammar_init(wp_log_grammar *grammar, const wp_file_form *form, wp_choice *choice);
void wp_log_grammar_free(wp_log_grammar *grammar);

// Whether the line is one of the form's messages, where each has a mark.
bool wp_log_is_message(const wp_file_form *form, const char *line);

// Whether such a pair matters to the form even outside those messages.
bool wp_log_takes_pair(const wp_log_grammar *grammar, const wp_log_pair *pair);

// It starts zeroed. Each function may offer a launch.
typedef struct {
  json_t *values;
  json_t *doubtful;  // as keys, the late fields that came before the mark, and so may be another launch's
  int line;          // of its mark; 0 before that
  bool is_other_form;
  char *op_name;
} wp_draft;

void wp_draft_add_message(wp_draft *draft, const wp_log_grammar *grammar, const wp_log_line *line);
void wp_draft_add_pair(wp_draft *draft, const wp_log_grammar *grammar, const wp_log_line *line,
                       const wp_log_pair *pair);

// Frees it too.
void wp_draft_end(wp_draft *draft, const wp_log_grammar *grammar);
