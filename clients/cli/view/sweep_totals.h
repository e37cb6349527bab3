// What a sweep's summary leads with: each variant's weighted total, and the winner.
#pragma once

#include <jansson.h>
#include <stdio.h>

void wp_print_sweep_totals(FILE *out, const json_t *result);

// "tuned against auto: better, 1.42 times as fast", for a job's `winner` or the workload's.
json_t *wp_describe_winner(const json_t *winner);
