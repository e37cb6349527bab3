// The reply of `tune`, for people to read.
#pragma once

#include <jansson.h>
#include <stdio.h>

void wp_print_tuning(FILE *out, json_t *tuning);

// Each entry of the map as KEY=VALUE, after the prefix.
void wp_print_choices(FILE *out, const char *prefix, json_t *override);
