// Results, for people to read in a terminal.
#pragma once

#include <jansson.h>
#include <stdio.h>

// The outputs have the `file` and `comparison` that the command added.
void wp_print_run(FILE *out, json_t *result);
void wp_print_launch(FILE *out, json_t *result);

void wp_print_profile(FILE *out, json_t *profile);
void wp_print_check(FILE *out, json_t *result);
void wp_print_tuning(FILE *out, json_t *tuning);
void wp_print_rule_tuning(FILE *out, json_t *tuning);
void wp_print_sweep(FILE *out, json_t *result);
void wp_print_load(FILE *out, json_t *result);

// Of a fit or of suggested jobs, as is the file that --out saves.
void wp_print_calibration(FILE *out, json_t *result);
void wp_print_calibration_file(FILE *out, const json_t *result);

// An error's message; for a device fault, also where it happened.
void wp_print_failure(FILE *out, json_t *failure);

// What a workload's result leaves out. `omissions` is {skipped, notes}, or NULL.
void wp_print_omissions(FILE *out, const json_t *omissions);

// An entry of `skipped` on one line. One that is text stays as it is.
json_t *wp_describe_skipped(json_t *entry);

// If the plan runs a user's kernel, makes the `strategy` that is shown say so.
void wp_name_users_kernel(json_t *shown, const json_t *plan);

// The rest are parts of those views.

// Of a profile, which a checked run has too. Only a user's kernel has `lines`; they may be NULL.
void wp_print_estimate(FILE *out, const json_t *profile);
void wp_print_counters(FILE *out, const json_t *profile);
void wp_print_hot_lines(FILE *out, const json_t *lines);

// A line on the result's `own_plan_jobs`, if it has any.
void wp_print_own_plans(FILE *out, const json_t *result);

// Each entry of the map as KEY=VALUE, after the prefix.
void wp_print_choices(FILE *out, const char *prefix, json_t *override);

// What a sweep's summary leads with: each variant's weighted total, and the winner.
void wp_print_sweep_totals(FILE *out, const json_t *result);

// "tuned against auto: better, 1.42 times as fast", for a job's `winner` or the workload's.
json_t *wp_describe_winner(const json_t *winner);

void wp_print_load_on_chips(FILE *out, const json_t *result);
