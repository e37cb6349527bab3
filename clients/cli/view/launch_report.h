#pragma once

#include <jansson.h>
#include <stdio.h>

// A launch's outputs, and if it was checked its estimate, counters and hottest source lines.
void wp_print_launch(FILE *out, json_t *result);
