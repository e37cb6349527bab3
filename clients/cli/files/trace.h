// A profile's timeline in Chrome's trace-event format.
#pragma once

#include <jansson.h>
#include <stdio.h>

// Each core is a process, and each of its pipes a thread.
void wp_print_trace(FILE *out, const json_t *profile);
