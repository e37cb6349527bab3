// A sweep's result for people to read.
#pragma once

#include <jansson.h>
#include <stdio.h>

void wp_print_sweep(FILE *out, json_t *result);
