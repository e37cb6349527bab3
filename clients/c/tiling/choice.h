// Which of a log's launches is the job's.
#pragma once

#include "clients/c/tiling/forms.h"

enum { WP_MOST_CANDIDATES = 32 };

// Whose a launch is, going by the operator's name in the log.
typedef enum {
  WP_OTHER_OPERATOR,
  WP_UNKNOWN_OPERATOR,  // it looks like the name of a type, and is not the job's
  WP_ANY_OPERATOR,      // a node's name, or none
  WP_OWN_OPERATOR,
} wp_launch_owner;

// One tiling that a file holds. It lasts only while it is considered.
typedef struct {
  const wp_file_form *form;
  json_t *values;       // by name: fields, and what else the form declares
  const char *missing;  // a field that it must have and lacks, or NULL
  int line;
  const char *op_name;
  wp_launch_owner owner;
} wp_launch;

// How well a launch suits the job, from the worst.
typedef enum {
  WP_FIT_OTHER_OPERATOR,
  WP_FIT_OTHER_JOB,
  WP_FIT_UNKNOWN_OPERATOR,  // from here on, the geometry is the job's
  WP_FIT_OTHER_TYPES,
  WP_FIT_WHOLE,
} wp_log_fit;

// A tiling, with all its equal repeats.
typedef struct {
  const wp_file_form *form;
  json_t *fields;
  json_t *logged;  // what the log says of the device
  json_t *op_name;
  int line, launches;
  wp_log_fit fit;
} wp_tiling_candidate;

// The caller sets the first three, and zeroes the rest.
typedef struct {
  const wp_file_forms *forms;
  json_t *const *plans;  // the job's for each form, with `job_fields`; NULL where that strategy cannot run it
  int picked_line;       // or 0
  wp_tiling_candidate picked;
  int count;  // of the best fit so far
  bool has_more;
  wp_tiling_candidate candidates[WP_MOST_CANDIDATES];
  int launches;  // that may be of the operator
  // The longest launch that is cut short.
  wp_error fragment;
  int fragment_line;
  size_t fragment_size;
  size_t stray_words;  // the length of a report's list that is no struct of the operator, or 0
} wp_choice;

// Launches may come in any order.
void wp_choice_consider(wp_choice *choice, const wp_launch *launch);

// NULL unless there is just one, or the user picked it.
const wp_tiling_candidate *wp_choice_winner(const wp_choice *choice);

// For a choice with candidates and no winner: {message, candidates}.
json_t *wp_choice_explain(wp_choice *choice);

void wp_choice_free(wp_choice *choice);
