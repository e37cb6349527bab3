// A profile, for people.
#pragma once

#include <jansson.h>
#include <stdio.h>

// A whole `profile` reply.
void wp_print_profile(FILE *out, json_t *profile);

// Two parts of it, which a checked run shows too.
void wp_print_estimate(FILE *out, const json_t *profile);
void wp_print_counters(FILE *out, const json_t *profile);

// If the plan runs a user's kernel, makes the `strategy` that is shown say so.
void wp_name_users_kernel(json_t *shown, const json_t *plan);
