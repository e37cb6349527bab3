#include "clients/cli/tiling/tiling_file.h"

#include <endian.h>

#include "clients/cli/files/output.h"

bool wp_tiling_file_write(const char *path, json_t *tiling, wp_error *error) {
  uint64_t words[WP_MAX_FIELDS];
  size_t count = 0;
  for (void *at = json_object_iter(tiling); at && count < WP_MAX_FIELDS;
       at = json_object_iter_next(tiling, at))
    words[count++] = htole64((uint64_t)json_integer_value(json_object_iter_value(at)));
  wp_output output;
  if (!wp_outputs_prepare(&output, &path, 1, error)) return false;
  output.parts[0] = (struct iovec){words, count * sizeof words[0]};
  return wp_outputs_save(&output, 1, error);
}
