#include "clients/c/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void wp_pack_json(wp_packer *packer, const char *key, json_t *value) {
  wp_writer *out = &packer->writer;
  const char *name;
  json_t *entry;
  if (packer->failed) return;
  switch (json_typeof(value)) {
    case JSON_OBJECT:
      out->begin_map(out, key);
      json_object_foreach(value, name, entry) wp_pack_json(packer, name, entry);
      out->end(out);
      break;
    case JSON_ARRAY:
      out->begin_list(out, key);
      for (size_t i = 0; i < json_array_size(value); i++)
        wp_pack_json(packer, NULL, json_array_get(value, i));
      out->end(out);
      break;
    case JSON_STRING: out->text(out, key, json_string_value(value)); break;
    case JSON_INTEGER: out->integer(out, key, json_integer_value(value)); break;
    case JSON_REAL: out->real(out, key, json_real_value(value)); break;
    case JSON_TRUE:
    case JSON_FALSE: out->boolean(out, key, json_is_true(value)); break;
    case JSON_NULL: wp_pack_nil(packer, key); break;
  }
}

static json_t *json_of_list(msgpack_object_array list) {
  json_t *array = json_array();
  for (uint32_t i = 0; i < list.size; i++) {
    if (json_array_append_new(array, wp_json_of(&list.ptr[i])) == 0) continue;
    json_decref(array);
    return NULL;
  }
  return array;
}

static bool add_entry(json_t *object, const msgpack_object_kv *entry) {
  if (entry->key.type != MSGPACK_OBJECT_STR || entry->val.type == MSGPACK_OBJECT_BIN) return true;
  json_t *key = json_stringn(entry->key.via.str.ptr, entry->key.via.str.size);
  if (!key) return true;  // it is not UTF-8
  const bool ok = json_object_set_new_nocheck(object, json_string_value(key), wp_json_of(&entry->val)) == 0;
  json_decref(key);
  return ok;
}

static json_t *json_of_map(msgpack_object_map map) {
  json_t *object = json_object();
  for (uint32_t i = 0; i < map.size; i++) {
    if (add_entry(object, &map.ptr[i])) continue;
    json_decref(object);
    return NULL;
  }
  return object;
}

static json_t *or_null(json_t *value) { return value ? value : json_null(); }

json_t *wp_json_of(const msgpack_object *value) {
  const msgpack_object_union *via = &value->via;
  switch (value->type) {
    case MSGPACK_OBJECT_MAP: return json_of_map(via->map);
    case MSGPACK_OBJECT_ARRAY: return json_of_list(via->array);
    case MSGPACK_OBJECT_STR: return or_null(json_stringn(via->str.ptr, via->str.size));
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
      return via->u64 <= INT64_MAX ? json_integer(via->i64) : json_sprintf("%" PRIu64, via->u64);
    case MSGPACK_OBJECT_NEGATIVE_INTEGER: return json_integer(via->i64);
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64: return or_null(json_real(via->f64));
    case MSGPACK_OBJECT_BOOLEAN: return json_boolean(via->boolean);
    default: return json_null();
  }
}

bool wp_json_is_whole_real(const json_t *value) {
  const double real = json_real_value(value);
  return json_is_real(value) && fabs(real) < 0x1p53 && real == floor(real);
}

bool wp_json_lists(const json_t *list, const char *text) {
  for (size_t i = 0; text && i < json_array_size(list); i++) {
    const char *listed = json_string_value(json_array_get(list, i));
    if (listed && strcmp(listed, text) == 0) return true;
  }
  return false;
}

const char **wp_json_words(const json_t *list) {
  const char **words = (const char **)calloc(json_array_size(list) + 1, sizeof *words);
  for (size_t i = 0; words && i < json_array_size(list); i++)
    words[i] = json_string_value(json_array_get(list, i));
  return words;
}

double wp_real_at(const json_t *map, const char *key) { return json_number_value(json_object_get(map, key)); }

json_int_t wp_integer_at(const json_t *map, const char *key) {
  return json_integer_value(json_object_get(map, key));
}

const char *wp_text_at(const json_t *map, const char *key) {
  const char *text = json_string_value(json_object_get(map, key));
  return text ? text : "";
}

void wp_copy_fields(json_t *to, const json_t *from, const char *const *keys) {
  for (; *keys; keys++) {
    if (json_object_get(from, *keys)) json_object_set(to, *keys, json_object_get(from, *keys));
  }
}
