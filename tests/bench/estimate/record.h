// Reads one published measurement: a JSON line with `op`, `shapes`, `dtype` and `us`, and where known `chip`,
// `impl`, `kernel`, `cores`, `blocks`, `tile`, `tile_elems`, `double_buffer`, `passes` and `total_threads`.
// One with a `doubt`, or one that no kernel here expresses, is skipped.
#pragma once

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "emulator/base/names.h"
#include "emulator/base/tensor.h"

enum { DEFAULT_CORES = 64 };

static inline int64_t integer_or(const json_t *record, const char *key, int64_t fallback) {
  const json_t *value = json_object_get(record, key);
  return value ? json_integer_value(value) : fallback;
}

static inline const char *text_of(const json_t *record, const char *key) {
  const char *text = json_string_value(json_object_get(record, key));
  return text ? text : "";
}

static inline int64_t item_of(const json_t *list, size_t index) {
  return json_integer_value(json_array_get(list, index));
}

static inline int64_t element_bytes(const json_t *record) {
  return wp_dtypes[wp_max(wp_name_find(WP_NAMES(wp_dtypes), text_of(record, "dtype")), 0)].bytes;
}

static inline int64_t extent_of(const json_t *record, size_t tensor, size_t axis) {
  return item_of(json_array_get(json_object_get(record, "shapes"), tensor), axis);
}

// Atlas A2 is the 910B's product line. A record without a part has the clock of the 910B1.
static inline const char *chip_of(const json_t *record) {
  const char *chip = text_of(record, "chip");
  if (strstr(chip, "910B2")) return "Ascend910B2";
  return strstr(chip, "Atlas A2") ? "Ascend910B1" : "ascend950";
}

static inline bool is_of_950(const json_t *record) { return strcmp(chip_of(record), "ascend950") == 0; }

static inline bool is_op(const json_t *record, const char *op) {
  return strcmp(text_of(record, "op"), op) == 0;
}

static inline bool impl_says(const json_t *record, const char *words) {
  return strstr(text_of(record, "impl"), words) != NULL;
}

// Or 0, if the text lacks these words.
static inline int64_t number_after(const json_t *record, const char *key, const char *words) {
  const char *found = strstr(text_of(record, key), words);
  return found ? strtol(found + strlen(words), NULL, 10) : 0;
}
