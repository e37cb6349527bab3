// The result of a load test, for people to read.
#pragma once

#include <jansson.h>
#include <stdio.h>

void wp_print_load(FILE *out, json_t *result);
