#include "clients/c/json.h"

#include <inttypes.h>

static void pack_entries(wp_packer *packer, json_t *object) {
  const char *key;
  json_t *value;
  json_object_foreach(object, key, value) wp_pack_json(packer, key, value);
}

void wp_pack_json(wp_packer *packer, const char *key, json_t *value) {
  wp_writer *out = &packer->writer;
  if (packer->failed) return;
  switch (json_typeof(value)) {
    case JSON_OBJECT:
      out->begin_map(out, key);
      pack_entries(packer, value);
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

static json_t *from_list(msgpack_object_array list) {
  json_t *array = json_array();
  for (uint32_t i = 0; i < list.size; i++) json_array_append_new(array, wp_json_from_msgpack(&list.ptr[i]));
  return array;
}

static json_t *from_map(msgpack_object_map map) {
  json_t *object = json_object();
  for (uint32_t i = 0; i < map.size; i++) {
    const msgpack_object_kv *entry = &map.ptr[i];
    if (entry->key.type != MSGPACK_OBJECT_STR || entry->val.type == MSGPACK_OBJECT_BIN) continue;
    json_object_setn_new(object, entry->key.via.str.ptr, entry->key.via.str.size,
                         wp_json_from_msgpack(&entry->val));
  }
  return object;
}

// Jansson's integers are signed, so a greater one keeps its digits as text.
static json_t *from_unsigned(uint64_t value) {
  return value <= INT64_MAX ? json_integer((json_int_t)value) : json_sprintf("%" PRIu64, value);
}

static json_t *or_null(json_t *value) { return value ? value : json_null(); }

json_t *wp_json_from_msgpack(const msgpack_object *value) {
  switch (value->type) {
    case MSGPACK_OBJECT_MAP: return from_map(value->via.map);
    case MSGPACK_OBJECT_ARRAY: return from_list(value->via.array);
    case MSGPACK_OBJECT_STR: return or_null(json_stringn(value->via.str.ptr, value->via.str.size));
    case MSGPACK_OBJECT_POSITIVE_INTEGER: return from_unsigned(value->via.u64);
    case MSGPACK_OBJECT_NEGATIVE_INTEGER: return json_integer(value->via.i64);
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64: return or_null(json_real(value->via.f64));
    case MSGPACK_OBJECT_BOOLEAN: return json_boolean(value->via.boolean);
    default: return json_null();
  }
}
