// Tiling data that is not logged by name: the binary struct, and its words as text.
#pragma once

#include "clients/c/tiling/forms.h"

// Each returns the fields by name, and sets `*form`; or NULL, if no struct has that size.
json_t *wp_struct_of_bytes(const char *data, size_t bytes, const wp_file_forms *forms,
                           const wp_file_form **form);
json_t *wp_struct_of_words(const json_t *words, const wp_file_forms *forms, const wp_file_form **form);

// Appends each struct's size, in units of so many bytes.
void wp_error_append_structs(wp_error *error, const wp_file_forms *forms, size_t unit);

// As strtoll, but a number from 2^63 on gives its bits, as the struct would have them.
int64_t wp_word_of_text(const char *text, char **end);

// The integers of a text that has nothing else, beside commas and brackets; or NULL.
json_t *wp_words_of_text(const char *text);

// Those of a fault report's line, such as "tiling data in int64: [1, 2]"; or NULL.
json_t *wp_words_of_report(const char *line);
