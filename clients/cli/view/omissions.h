// What a workload's result leaves out: skipped cases, changes to the others, and plans that are not modelled.
#pragma once

#include <jansson.h>
#include <stdio.h>

// An entry of `skipped` on one line. One that is text stays as it is.
json_t *wp_describe_skipped(json_t *entry);

// A line on the result's `own_plan_jobs`, if it has any.
void wp_print_own_plans(FILE *out, const json_t *result);

// `omissions` is {skipped, notes}, or NULL.
void wp_print_omissions(FILE *out, const json_t *omissions);
