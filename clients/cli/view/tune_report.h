// The reply of `tune`, for people to read.
#pragma once

#include <jansson.h>
#include <stdio.h>

void wp_print_tuning(FILE *out, json_t *tuning);
