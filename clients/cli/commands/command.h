// What a command is. Each has a file of its own, and a row in main.c.
#pragma once

#include "clients/cli/options/flag.h"
#include "clients/cli/session.h"

// What a command's other arguments are.
typedef enum {
  WP_TAKES_NOTHING,
  WP_TAKES_JOB,          // the input tensors of one job, and perhaps its job file. It has the job flags.
  WP_TAKES_JOB_OR_JOBS,  // the same, or a file of several jobs, which gives the option `jobs`
  WP_TAKES_JOB_FILES,
  // A kernel's source and arguments, which may be negative numbers. The command itself adds its files, and
  // then its result, to the session's uses.
  WP_TAKES_KERNEL,
} wp_operands;

typedef struct {
  const char *name;
  const char *summary;
  const char *usage;     // what follows the name
  const char *notes;     // for the help, on what the flags' own lines cannot say; may be NULL
  const wp_flag *flags;  // its own, up to one with no name; may be NULL
  wp_operands operands;
  bool shows_partial_result;  // otherwise a failure is shown alone
  // Returns what --json prints, or NULL. A failure is recorded in the session.
  json_t *(*execute)(wp_session *session);
  void (*print)(FILE *out, json_t *result);
} wp_command;

extern const wp_command wp_run_command, wp_plan_command, wp_profile_command, wp_tune_command,
    wp_check_command, wp_launch_command, wp_sweep_command, wp_load_command, wp_calibrate_command,
    wp_stats_command, wp_info_command;
