#pragma once

#include <jansson.h>
#include <stdio.h>

// Prints a `run` reply for people, with the `file` and `comparison` that the command added to its outputs.
void wp_print_run(FILE *out, json_t *result);
