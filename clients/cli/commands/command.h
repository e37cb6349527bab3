// What a command is. Each has a file of its own, and a row in main.c.
#pragma once

#include "clients/cli/options/flag.h"
#include "clients/cli/session.h"

typedef struct {
  const char *name;
  const char *summary;
  const char *usage;     // what follows the name
  const wp_flag *flags;  // its own, up to one with no name; may be NULL
  bool takes_job;
  bool takes_job_files;  // a file of several jobs then gives the option `jobs`
  // Only of a command whose operands are not all files that it reads. They may then be negative numbers, and
  // it adds its files, and then its result, to the session's uses itself.
  const char *operands_help;
  size_t max_files;  // besides a file that gives its one job
  // Returns what --json prints, or NULL with the failure recorded in the session.
  json_t *(*execute)(wp_session *session);
  void (*print)(FILE *out, json_t *result);
} wp_command;

extern const wp_command wp_run_command, wp_plan_command, wp_profile_command, wp_tune_command,
    wp_check_command, wp_launch_command, wp_sweep_command, wp_load_command, wp_calibrate_command,
    wp_stats_command, wp_info_command;
