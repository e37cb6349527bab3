// The reply of `tune_rules`, for people to read.
#pragma once

#include <jansson.h>
#include <stdio.h>

void wp_print_rule_tuning(FILE *out, json_t *tuning);
