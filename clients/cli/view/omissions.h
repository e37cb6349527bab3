// The cases of job files that were skipped, and what was changed in the others.
#pragma once

#include <jansson.h>
#include <stdio.h>

// An entry of `skipped` on one line. One that is text stays as it is.
json_t *wp_describe_skipped(json_t *entry);

// `omissions` is {skipped, notes}, or NULL.
void wp_print_omissions(FILE *out, const json_t *omissions);
