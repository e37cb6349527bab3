// One tiling that a file holds.
#pragma once

#include "clients/c/tiling/forms.h"

// Whose a launch is, going by the operator's name in the log.
typedef enum {
  WP_OTHER_OPERATOR,
  WP_UNKNOWN_OPERATOR,  // it looks like the name of a type, and is not the job's
  WP_ANY_OPERATOR,      // a node's name, or none
  WP_OWN_OPERATOR,
} wp_launch_owner;

// It lasts only as long as the visit.
typedef struct {
  const wp_file_form *form;
  json_t *values;       // by name: fields, and what else the form declares
  const char *missing;  // a field that it must have and lacks, or NULL
  int line;
  const char *op_name;
  wp_launch_owner owner;
} wp_launch;

typedef struct {
  void (*visit)(void *context, const wp_launch *launch);
  void *context;
} wp_launch_visitor;
