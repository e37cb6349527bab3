// The part of a load test's result that is about the estimated chips.
#pragma once

#include <jansson.h>
#include <stdio.h>

void wp_print_load_on_chips(FILE *out, const json_t *result);
