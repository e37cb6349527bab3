// A profile's timeline in Chrome's trace-event format.
#pragma once

#include <jansson.h>

// Each core is a process, and each of its pipes a thread. The caller frees the text; NULL if memory ran out.
char *wp_trace_format(const json_t *profile);
