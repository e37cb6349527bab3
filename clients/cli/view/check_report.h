// What `check` found, for people to read.
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

// Whether a hazard of the result spoils memory or results.
bool wp_check_is_spoiled(const json_t *result);

void wp_print_check(FILE *out, json_t *result);
