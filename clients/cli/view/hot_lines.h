#pragma once

#include <jansson.h>
#include <stdio.h>

// The first of a profile's `lines`, which only a user's kernel has. `lines` may be NULL.
void wp_print_hot_lines(FILE *out, const json_t *lines);
