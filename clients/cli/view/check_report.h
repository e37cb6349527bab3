// What `check` found, for people to read.
#pragma once

#include <jansson.h>
#include <stdio.h>

void wp_print_check(FILE *out, json_t *result);
