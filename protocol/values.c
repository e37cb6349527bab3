#include "protocol/values.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_QUOTED = 64 };

// The first bytes of a string, with nothing in them that could steer a terminal.
static wp_value_text excerpt(msgpack_object_str string) {
  wp_value_text out = {""};
  for (uint32_t i = 0; i < string.size && i < LONGEST_QUOTED; i++) {
    uint8_t byte = (uint8_t)string.ptr[i];
    out.text[i] = (char)(byte < ' ' || byte == 0x7f ? '?' : byte);
  }
  return out;
}

wp_value_text wp_format_value(const msgpack_object *value) {
  wp_value_text out;
  char *text = out.text;
  size_t size = sizeof out.text;
  const msgpack_object_union *via = &value->via;
  switch (value->type) {
    case MSGPACK_OBJECT_NIL: snprintf(text, size, "nil"); break;
    case MSGPACK_OBJECT_BOOLEAN: snprintf(text, size, "%s", via->boolean ? "true" : "false"); break;
    case MSGPACK_OBJECT_POSITIVE_INTEGER: snprintf(text, size, "%" PRIu64, via->u64); break;
    case MSGPACK_OBJECT_NEGATIVE_INTEGER: snprintf(text, size, "%" PRId64, via->i64); break;
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64: snprintf(text, size, "the float %g", via->f64); break;
    case MSGPACK_OBJECT_STR:
      snprintf(text, size, "\"%.64s%s\"", excerpt(via->str).text,
               via->str.size > LONGEST_QUOTED ? "..." : "");
      break;
    case MSGPACK_OBJECT_ARRAY: snprintf(text, size, "a list of %" PRIu32, via->array.size); break;
    case MSGPACK_OBJECT_MAP: snprintf(text, size, "a map"); break;
    case MSGPACK_OBJECT_BIN: snprintf(text, size, "a bin of %" PRIu32 " bytes", via->bin.size); break;
    default: snprintf(text, size, "an extension value");
  }
  return out;
}

void wp_error_set_refusal(wp_error *error, const msgpack_object *value, const char *field, const char *rule,
                          ...) {
  char text[WP_MESSAGE_BYTES];
  va_list arguments;
  va_start(arguments, rule);
  vsnprintf(text, sizeof text, rule, arguments);
  va_end(arguments);
  wp_error_set(error, WP_INVALID_ARGUMENT, "%s is %s; it must be %s", field,
               value ? wp_format_value(value).text : "missing", text);
}

static bool has_type(const msgpack_object *value, msgpack_object_type type) {
  return value && value->type == type;
}

bool wp_value_is(const msgpack_object *value, const char *text) {
  if (!has_type(value, MSGPACK_OBJECT_STR)) return false;
  msgpack_object_str string = value->via.str;
  if (string.size == 0) return !text[0];
  if (string.ptr[0] != text[0]) return false;  // spares most look-ups a strlen
  return strlen(text) == string.size && memcmp(string.ptr, text, string.size) == 0;
}

const msgpack_object *wp_map_find(const msgpack_object *map, const char *key) {
  if (!has_type(map, MSGPACK_OBJECT_MAP)) return NULL;
  for (uint32_t i = 0; i < map->via.map.size; i++) {
    if (wp_value_is(&map->via.map.ptr[i].key, key)) return &map->via.map.ptr[i].val;
  }
  return NULL;
}

static const msgpack_object **slot_of(const msgpack_object *key, const wp_key_set *sets, int set_count) {
  for (int i = 0; i < set_count; i++) {
    const wp_key_set *set = &sets[i];
    for (int row = 0; row < set->names.count; row++) {
      if (wp_value_is(key, wp_name_at(set->names, row))) return &set->values[row];
    }
  }
  return NULL;
}

static bool refuse_key(const msgpack_object *key, const char *what, const wp_key_set *sets, int set_count,
                       wp_error *error) {
  wp_error_set(error, WP_INVALID_ARGUMENT, "%s has the unknown key %s", what, wp_format_value(key).text);
  if (key->type != MSGPACK_OBJECT_STR) {
    wp_error_append(error, "; keys must be strings");
    return false;
  }
  wp_value_text typed = excerpt(key->via.str);
  const char *nearest = NULL;
  for (int i = 0; i < set_count; i++) {
    const char *in_set = wp_name_nearest(sets[i].names, typed.text);
    if (!in_set) continue;
    const char *rivals[] = {nearest, in_set};
    nearest = nearest ? wp_name_nearest(WP_NAMES(rivals), typed.text) : in_set;
  }
  if (nearest) {
    wp_error_append(error, "; did you mean \"%s\"?", nearest);
    wp_error_add_text(error, "suggestion", nearest);
    return false;
  }
  int listed = 0;
  for (int i = 0; i < set_count; i++) {
    wp_error_append_names(error, listed ? "," : "; it takes", sets[i].names);
    listed += sets[i].names.count;
  }
  if (!listed) wp_error_append(error, "; it takes none");
  return false;
}

bool wp_map_split_among(const msgpack_object *map, const char *what, const wp_key_set *sets, int set_count,
                        wp_error *error) {
  for (int i = 0; i < set_count; i++) {
    for (int row = 0; row < sets[i].names.count; row++) sets[i].values[row] = NULL;
  }
  if (!has_type(map, MSGPACK_OBJECT_MAP)) return wp_refuse(error, map, what, "a map");
  for (uint32_t i = 0; i < map->via.map.size; i++) {
    const msgpack_object_kv *entry = &map->via.map.ptr[i];
    const msgpack_object **slot = slot_of(&entry->key, sets, set_count);
    if (!slot) return refuse_key(&entry->key, what, sets, set_count, error);
    if (*slot) {
      return wp_fail(error, WP_INVALID_ARGUMENT, "%s has the key %s twice; a key may appear once", what,
                     wp_format_value(&entry->key).text);
    }
    if (entry->val.type != MSGPACK_OBJECT_NIL) *slot = &entry->val;
  }
  return true;
}

bool wp_map_split(const msgpack_object *map, const char *what, wp_names keys, const msgpack_object **values,
                  wp_error *error) {
  return wp_map_split_among(map, what, &(wp_key_set){keys, values}, 1, error);
}

bool wp_check_list(const msgpack_object *list, const char *field, uint32_t most, const char *items,
                   wp_error *error) {
  if (!list || (list->type == MSGPACK_OBJECT_ARRAY && list->via.array.size <= most)) return true;
  return wp_refuse(error, list, field, "a list of at most %u %s", most, items);
}

static bool is_integer(const msgpack_object *value) {
  return has_type(value, MSGPACK_OBJECT_NEGATIVE_INTEGER) ||
         (has_type(value, MSGPACK_OBJECT_POSITIVE_INTEGER) && value->via.u64 <= INT64_MAX);
}

bool wp_value_integer(const msgpack_object *value, const char *field, int64_t *integer, wp_error *error) {
  if (!is_integer(value)) return wp_refuse(error, value, field, "an integer below 2^63");
  *integer = value->via.i64;
  return true;
}

bool wp_value_unsigned(const msgpack_object *value, const char *field, uint64_t *integer, wp_error *error) {
  if (!has_type(value, MSGPACK_OBJECT_POSITIVE_INTEGER)) {
    return wp_refuse(error, value, field, "an integer, 0 or more");
  }
  *integer = value->via.u64;
  return true;
}

bool wp_value_real(const msgpack_object *value, const char *field, double *real, wp_error *error) {
  bool is_float = has_type(value, MSGPACK_OBJECT_FLOAT32) || has_type(value, MSGPACK_OBJECT_FLOAT64);
  if (!is_float && !is_integer(value)) return wp_refuse(error, value, field, "a number");
  *real = is_float ? value->via.f64 : (double)value->via.i64;
  return true;
}

bool wp_value_flag(const msgpack_object *value, const char *field, bool *flag, wp_error *error) {
  bool is_bit = has_type(value, MSGPACK_OBJECT_POSITIVE_INTEGER) && value->via.u64 <= 1;
  if (!is_bit && !has_type(value, MSGPACK_OBJECT_BOOLEAN))
    return wp_refuse(error, value, field, "true or false");
  *flag = is_bit ? value->via.u64 == 1 : value->via.boolean;
  return true;
}

bool wp_value_string(const msgpack_object *value, const char *field, char *text, size_t size,
                     wp_error *error) {
  if (!has_type(value, MSGPACK_OBJECT_STR)) return wp_refuse(error, value, field, "a string");
  msgpack_object_str string = value->via.str;
  if (string.size >= size) return wp_refuse(error, value, field, "at most %zu bytes long", size - 1);
  if (memchr(string.ptr, 0, string.size)) return wp_refuse(error, value, field, "free of NUL bytes");
  memcpy(text, string.ptr, string.size);
  text[string.size] = 0;
  return true;
}

bool wp_value_list(const msgpack_object *value, const char *field, wp_list *list, wp_error *error) {
  if (is_integer(value)) {
    *list = (wp_list){.given = true, .count = 1, .values = {value->via.i64}};
    return true;
  }
  if (!has_type(value, MSGPACK_OBJECT_ARRAY) || value->via.array.size > WP_MAX_RANK)
    return wp_refuse(error, value, field, "an integer or a list of at most %d integers", WP_MAX_RANK);
  *list = (wp_list){.given = true, .count = (int)value->via.array.size};
  for (int i = 0; i < list->count; i++) {
    const msgpack_object *item = &value->via.array.ptr[i];
    if (!is_integer(item)) {
      return wp_fail(error, WP_INVALID_ARGUMENT, "%s[%d] is %s; it must be an integer below 2^63", field, i,
                     wp_format_value(item).text);
    }
    list->values[i] = item->via.i64;
  }
  return true;
}

int wp_value_choice(const msgpack_object *value, const char *field, wp_names names, wp_error *error) {
  if (has_type(value, MSGPACK_OBJECT_STR))
    return wp_name_choose(names, field, excerpt(value->via.str).text, error);
  wp_error_set_refusal(error, value, field, "one of");
  wp_error_append_names(error, "", names);
  return -1;
}

bool wp_optional_integer(const msgpack_object *value, const char *field, int64_t *integer, wp_error *error) {
  return !value || wp_value_integer(value, field, integer, error);
}

bool wp_optional_flag(const msgpack_object *value, const char *field, bool *flag, wp_error *error) {
  return !value || wp_value_flag(value, field, flag, error);
}

bool wp_optional_choice(const msgpack_object *value, const char *field, wp_names names, int *row,
                        wp_error *error) {
  if (value) *row = wp_value_choice(value, field, names, error);
  return *row >= 0;
}
