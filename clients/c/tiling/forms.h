// The forms that an operator's tiling data can take, as the daemon describes them.
#pragma once

#include <jansson.h>

#include "emulator/base/error.h"

enum { WP_MAX_FORMS = 32, WP_MAX_MARKS = 4 };

// It borrows from the description.
typedef struct {
  const char *strategy;
  const char *revision;  // the first that has it
  json_t *tiling;        // the strategy's entry of that name
  json_t *fields, *log;  // and its own
  // Of the log, where every line is searched for them.
  const char *marks[WP_MAX_MARKS + 1], *qualifiers[WP_MAX_MARKS + 1], *unless;
  bool line_per_field, restates;
} wp_file_form;

typedef struct {
  const char *op;
  const json_t *logged_as;
  int count;
  wp_file_form forms[WP_MAX_FORMS];
} wp_file_forms;

// Lists each form of a `describe` reply once, with those of `revision` first. It fails if there is none for
// `purpose` to work with.
bool wp_file_forms_list(json_t *description, const char *revision, const char *purpose, wp_file_forms *forms,
                        wp_error *error);
