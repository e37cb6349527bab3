#include "clients/c/json.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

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

// Building a tree for Jansson to print would take longer than a small job does. So the structure, counts and
// plain words are written here, and Jansson gets what needs escaping or rounding.
static void put(wp_packer *text, const char *word) { wp_pack_encoded(text, word, strlen(word)); }

static int put_piece(const char *piece, size_t bytes, void *text) {
  wp_pack_encoded(text, piece, bytes);
  return 0;
}

// Takes the value, which is NULL for what JSON cannot hold.
static void put_json(wp_packer *text, json_t *value) {
  if (json_dump_callback(value ? value : json_null(), put_piece, text, JSON_ENCODE_ANY) != 0)
    text->failed = true;
  json_decref(value);
}

static void put_count(wp_packer *text, uint64_t count) {
  char digits[20];
  char *end = digits + sizeof digits;
  char *first = end;
  do {
    *--first = (char)('0' + count % 10);
    count /= 10;
  } while (count > 0);
  wp_pack_encoded(text, first, (size_t)(end - first));
}

static bool is_plain(msgpack_object_str string) {
  bool plain = true;
  for (uint32_t i = 0; i < string.size; i++) {
    uint8_t byte = (uint8_t)string.ptr[i];
    plain &= byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
  }
  return plain;
}

// False, with nothing written, if it is not UTF-8.
static bool put_string(wp_packer *text, const char *before, msgpack_object_str string) {
  bool plain = is_plain(string);
  json_t *escaped = plain ? NULL : json_stringn(string.ptr, string.size);
  if (!plain && !escaped) return false;
  put(text, before);
  if (plain) {
    put(text, "\"");
    wp_pack_encoded(text, string.ptr, string.size);
    put(text, "\"");
  } else {
    put_json(text, escaped);
  }
  return true;
}

static void put_value(wp_packer *text, const msgpack_object *value);

static void put_list(wp_packer *text, msgpack_object_array list) {
  put(text, "[");
  for (uint32_t i = 0; i < list.size; i++) {
    if (i > 0) put(text, ",");
    put_value(text, &list.ptr[i]);
  }
  put(text, "]");
}

static void put_map(wp_packer *text, msgpack_object_map map) {
  const char *separator = "";
  put(text, "{");
  for (uint32_t i = 0; i < map.size; i++) {
    const msgpack_object_kv *entry = &map.ptr[i];
    if (entry->key.type != MSGPACK_OBJECT_STR || entry->val.type == MSGPACK_OBJECT_BIN ||
        !put_string(text, separator, entry->key.via.str))
      continue;
    put(text, ":");
    put_value(text, &entry->val);
    separator = ",";
  }
  put(text, "}");
}

// Jansson's integers are signed, so a greater one keeps its digits as text.
static void put_unsigned(wp_packer *text, uint64_t value) {
  if (value <= INT64_MAX) {
    put_count(text, value);
  } else {
    put_json(text, json_sprintf("%" PRIu64, value));
  }
}

static void put_value(wp_packer *text, const msgpack_object *value) {
  switch (value->type) {
    case MSGPACK_OBJECT_MAP: put_map(text, value->via.map); break;
    case MSGPACK_OBJECT_ARRAY: put_list(text, value->via.array); break;
    case MSGPACK_OBJECT_STR:
      if (!put_string(text, "", value->via.str)) put(text, "null");
      break;
    case MSGPACK_OBJECT_POSITIVE_INTEGER: put_unsigned(text, value->via.u64); break;
    case MSGPACK_OBJECT_NEGATIVE_INTEGER: put_json(text, json_integer(value->via.i64)); break;
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64: put_json(text, json_real(value->via.f64)); break;
    case MSGPACK_OBJECT_BOOLEAN: put(text, value->via.boolean ? "true" : "false"); break;
    default: put(text, "null");
  }
}

char *wp_json_text_of(const msgpack_object *value) {
  wp_packer text;  // only as a buffer that grows
  wp_packer_init(&text);
  put_value(&text, value);
  wp_pack_encoded(&text, "", 1);
  if (text.failed) wp_packer_destroy(&text);
  return text.buffer;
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
