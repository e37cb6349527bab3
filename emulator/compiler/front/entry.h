// Chooses a source's entry, and writes the function that starts it.
#pragma once

#include "emulator/compiler/front/outline.h"

// The declaration that `wanted` names, or the only entry if that is NULL. Otherwise -1, and `problem` says
// why.
int wp_find_entry(const wp_source *source, const wp_outline *outline, const char *wanted, FILE *problem);

// Its name, and its template's parameters.
void wp_describe_entry(const wp_source *source, const wp_outline *outline, int index, FILE *out);

// Defines `__wp_entry`.
void wp_write_entry(const wp_source *source, const wp_outline *outline, int entry, const char *wanted,
                    FILE *out);
