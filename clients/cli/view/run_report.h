#pragma once

#include <jansson.h>
#include <stdio.h>

// Prints a `run` reply for people, with the `file` and `comparison` that the command added to its outputs.
void wp_print_run(FILE *out, json_t *result);

// What a run and a launch share: prints `report` with the host time added, then a checked one's estimate and
// counters.
void wp_print_execution(FILE *out, json_t *report, const json_t *result);
