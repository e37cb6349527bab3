// One tiling that a file holds.
#pragma once

#include "clients/c/tiling/forms.h"

// What the operator's name in a log says of a launch.
typedef enum {
  WP_OTHER_OPERATOR,
  WP_UNKNOWN_OPERATOR,  // it looks like the name of a type, and is not the job's
  WP_ANY_OPERATOR,      // a node's name, or none
  WP_OWN_OPERATOR,
} wp_standing;

// It lasts only as long as the visit.
typedef struct {
  const wp_file_form *form;
  json_t *values;       // by name: fields, and what else the form declares
  const char *missing;  // a field that it must have and lacks, or NULL
  int line;
  const char *op_name;
  wp_standing standing;
} wp_launch;

typedef struct {
  void (*visit)(void *context, const wp_launch *launch);
  void *context;
} wp_launch_visitor;

wp_standing wp_standing_of(const char *op_name, const wp_file_forms *forms);
