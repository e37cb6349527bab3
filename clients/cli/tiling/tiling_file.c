#include "clients/cli/tiling/tiling_file.h"

#include <endian.h>

#include "clients/cli/files/output.h"

enum { MOST_WORDS = WP_MAX_FIELDS + WP_MAX_FIELD_ELEMENTS };

static uint64_t word_of(const json_t *value) {
  int64_t word = json_integer_value(value);
  if (json_is_string(value)) wp_field_word_of_text(json_string_value(value), &word);
  return htole64((uint64_t)word);
}

bool wp_tiling_file_write(const char *path, json_t *tiling, wp_error *error) {
  uint64_t words[MOST_WORDS];
  size_t count = 0;
  const char *name;
  json_t *value;
  json_object_foreach(tiling, name, value) {
    if (!json_is_array(value) && count < MOST_WORDS) words[count++] = word_of(value);
    for (size_t i = 0; i < json_array_size(value) && count < MOST_WORDS; i++)
      words[count++] = word_of(json_array_get(value, i));
  }
  wp_output output;
  if (!wp_outputs_prepare(&output, &path, 1, error)) return false;
  output.parts[0] = (struct iovec){words, count * sizeof words[0]};
  return wp_outputs_save(&output, 1, error);
}
