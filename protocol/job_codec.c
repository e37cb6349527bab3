#include "protocol/job_codec.h"

#include <assert.h>
#include <stdio.h>

#include "emulator/base/bytecode.h"

enum { MOST_KEYS = 64, FIELD_BYTES = 96 };

static bool decode_lists(const msgpack_object *value, const char *field, wp_lists *lists, wp_error *error) {
  static const char rule[] = "a list of lists, one for each input";
  if (value->type != MSGPACK_OBJECT_ARRAY || value->via.array.size > WP_MAX_INPUTS)
    return wp_refuse(error, value, field, rule);
  *lists = (wp_lists){true, wp_list_length(value)};
  for (int i = 0; i < lists->count; i++) {
    const msgpack_object *list = &value->via.array.ptr[i];
    if (list->type != MSGPACK_OBJECT_ARRAY) return wp_refuse(error, value, field, rule);
    if (!wp_value_list(list, field, &lists->lists[i], error)) return false;
  }
  return true;
}

// JSON clients have a number from 2^63 on as text.
static bool decode_field_word(const msgpack_object *value, const char *field, int64_t *word,
                              wp_error *error) {
  wp_word text;
  if (value->type == MSGPACK_OBJECT_STR && wp_value_string(value, field, text, sizeof text, error) &&
      wp_field_word_of_text(text, word))
    return true;
  if (value->type != MSGPACK_OBJECT_POSITIVE_INTEGER) return wp_value_integer(value, field, word, error);
  *word = (int64_t)value->via.u64;
  return true;
}

// `used` counts the elements of the arrays so far.
static bool decode_field(const msgpack_object *value, wp_fields *fields, wp_field *field, int *used,
                         wp_error *error) {
  if (value->type != MSGPACK_OBJECT_ARRAY) return decode_field_word(value, field->name, &field->value, error);
  if (value->via.array.size == 0 || value->via.array.size > (uint32_t)(WP_MAX_FIELD_ELEMENTS - *used))
    return wp_refuse(error, value, field->name, "an integer, or a list as long as the tiling's array");
  field->value = *used;
  field->length = (int)value->via.array.size;
  for (int i = 0; i < field->length; i++) {
    if (!decode_field_word(&value->via.array.ptr[i], field->name, &fields->elements[(*used)++], error))
      return false;
  }
  return true;
}

bool wp_value_fields(const msgpack_object *value, const char *field, wp_fields *fields, wp_error *error) {
  if (value->type != MSGPACK_OBJECT_MAP || value->via.map.size > WP_MAX_FIELDS)
    return wp_refuse(error, value, field, "a map of a tiling's fields");
  fields->given = true;
  fields->count = (int)value->via.map.size;
  int used = 0;
  for (int i = 0; i < fields->count; i++) {
    const msgpack_object_kv *entry = &value->via.map.ptr[i];
    wp_field *next = &fields->fields[i];
    if (!wp_value_string(&entry->key, "a field's name", next->name, sizeof next->name, error) ||
        !decode_field(&entry->val, fields, next, &used, error))
      return false;
  }
  return true;
}

static bool decode_interval(const msgpack_object *value, const char *field, wp_interval *range,
                            wp_error *error) {
  if (value->type == MSGPACK_OBJECT_ARRAY && value->via.array.size == 2 &&
      wp_value_real(&value->via.array.ptr[0], field, &range->low, error) &&
      wp_value_real(&value->via.array.ptr[1], field, &range->high, error) && range->low <= range->high &&
      range->high > 0) {
    return true;
  }
  return wp_refuse(error, value, field, "[low, high], with high above 0 and no less than low");
}

static bool decode_ranges(const msgpack_object *map, const char *field, wp_intervals *ranges,
                          wp_error *error) {
  const msgpack_object *values[WP_CONSTANT_COUNT];
  if (!wp_map_split(map, field, wp_constant_keys, values, error)) return false;
  ranges->given = true;
  for (int i = 0; i < WP_CONSTANT_COUNT; i++) {
    char path[FIELD_BYTES];
    snprintf(path, sizeof path, "%.47s.%.47s", field, wp_name_at(wp_constant_keys, i));
    if (values[i] && !decode_interval(values[i], path, &ranges->of[i], error)) return false;
  }
  return true;
}

static bool decode_word(const msgpack_object *value, const char *field, char *word, wp_error *error) {
  if (!wp_value_string(value, field, word, WP_WORD_BYTES, error)) return false;
  // An empty word would read as one that was never given.
  return word[0] || wp_refuse(error, value, field, "a name");
}

bool wp_value_bytecode(const msgpack_object *value, const char *field, wp_job_source *code, wp_error *error) {
  if (!value || value->type != MSGPACK_OBJECT_BIN)
    return wp_refuse(error, value, field,
                     "a bin of the bytecode that a client compiled; the daemon reads no source");
  *code = (wp_job_source){true, value->via.bin.size > 0 ? value->via.bin.ptr : "", value->via.bin.size};
  char size[FIELD_BYTES];
  snprintf(size, sizeof size, "the size of %s", field);
  return wp_check_range(size, (int64_t)code->size, 0, WP_MAX_BYTECODE_BYTES, WP_TOO_LARGE, error);
}

static bool decode_code(const msgpack_object *value, const char *field, wp_job_source *code,
                        wp_error *error) {
  code->given = value->type == MSGPACK_OBJECT_BOOLEAN && value->via.boolean;
  return code->given || wp_value_bytecode(value, field, code, error);
}

static bool decode_map(const msgpack_object *map, const char *field, wp_names keys, const wp_key_set *others,
                       wp_job *job, wp_error *error);

// NOLINTNEXTLINE(misc-no-recursion): as deep as the table of keys
static bool decode_key(const msgpack_object *value, const char *field, const wp_job_key *key, wp_job *job,
                       wp_error *error) {
  void *slot = (char *)job + key->offset;
  wp_number *number = slot;
  wp_real *real = slot;
  bool flag = false;
  switch (key->kind) {
    case WP_KEY_LABEL: return wp_value_string(value, field, slot, WP_LABEL_BYTES, error);
    case WP_KEY_WORD: return decode_word(value, field, slot, error);
    case WP_KEY_LISTS: return decode_lists(value, field, slot, error);
    case WP_KEY_FIELDS: return wp_value_fields(value, field, slot, error);
    case WP_KEY_RANGES: return decode_ranges(value, field, slot, error);
    case WP_KEY_CODE: return decode_code(value, field, slot, error);
    case WP_KEY_REAL: real->given = wp_value_real(value, field, &real->value, error); return real->given;
    case WP_KEY_LIST: return wp_value_list(value, field, slot, error);
    case WP_KEY_MAP: return decode_map(value, field, *key->keys, NULL, job, error);
    case WP_KEY_INTEGER: number->given = wp_value_integer(value, field, &number->value, error); break;
    case WP_KEY_FLAG:
      number->given = wp_value_flag(value, field, &flag, error);
      number->value = flag;
      break;
  }
  return number->given;
}

// `field` is NULL for the job itself.
// NOLINTNEXTLINE(misc-no-recursion): as deep as the table of keys
static bool decode_map(const msgpack_object *map, const char *field, wp_names keys, const wp_key_set *others,
                       wp_job *job, wp_error *error) {
  assert(keys.count <= MOST_KEYS);
  const msgpack_object *values[MOST_KEYS];
  wp_key_set sets[] = {{keys, values}, others ? *others : (wp_key_set){.values = NULL}};
  if (!wp_map_split_among(map, field ? field : "the job", sets, WP_COUNT(sets), error)) return false;
  for (int row = 0; row < keys.count; row++) {
    if (!values[row]) continue;
    const wp_job_key *key = wp_key_at(keys, row);
    char path[FIELD_BYTES];
    if (field) snprintf(path, sizeof path, "%.47s.%.47s", field, key->name);
    if (!decode_key(values[row], field ? path : key->name, key, job, error)) return false;
  }
  return true;
}

bool wp_job_decode_key(const msgpack_object *value, const char *name, wp_job *job, wp_error *error) {
  if (!value) return true;
  const wp_job_key *key = wp_key_named(wp_job_keys, name);
  if (key->kind == WP_KEY_WORD)
    return wp_value_string(value, name, (char *)job + key->offset, WP_WORD_BYTES, error);
  return decode_key(value, name, key, job, error);
}

bool wp_job_decode(const msgpack_object *map, const wp_key_set *others, wp_job *job, wp_error *error) {
  *job = (wp_job){0};
  return decode_map(map, NULL, wp_job_keys, others, job, error);
}
