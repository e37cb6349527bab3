#include "tests/support/wire.h"

#include <ctype.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

static json_t *parse(const char *json) {
  char *text = strdup(json);
  for (char *letter = text; *letter; letter++) {
    if (*letter == '\'') *letter = '"';
  }
  json_error_t error;
  json_t *value = json_loads(text, JSON_DECODE_ANY | JSON_ALLOW_NUL, &error);
  free(text);
  require(value, "%s in %s", error.text, json);
  return value;
}

static void pack_value(wp_packer *packer, const char *key, json_t *value);

static void pack_children(wp_packer *packer, json_t *parent) {
  const char *key = NULL;
  json_t *child = NULL;
  json_object_foreach(parent, key, child) { pack_value(packer, key, child); }
  for (size_t i = 0; i < json_array_size(parent); i++) pack_value(packer, NULL, json_array_get(parent, i));
}

static void pack_value(wp_packer *packer, const char *key, json_t *value) {
  wp_writer *out = &packer->writer;
  if (json_is_object(value) || json_is_array(value)) {
    (json_is_object(value) ? out->begin_map : out->begin_list)(out, key);
    pack_children(packer, value);
    out->end(out);
  }
  if (json_is_string(value)) {
    msgpack_object_str text = {(uint32_t)json_string_length(value), json_string_value(value)};
    wp_pack_object(packer, key, &(msgpack_object){MSGPACK_OBJECT_STR, .via.str = text});
  }
  if (json_is_integer(value)) out->integer(out, key, json_integer_value(value));
  if (json_is_real(value)) out->real(out, key, json_real_value(value));
  if (json_is_boolean(value)) out->boolean(out, key, json_is_true(value));
  if (json_is_null(value)) wp_pack_nil(packer, key);
}

void pack_json(wp_packer *packer, const char *key, const char *json) {
  json_t *value = parse(json);
  pack_value(packer, key, value);
  json_decref(value);
}

void pack_json_entries(wp_packer *packer, const char *json) {
  json_t *value = parse(json);
  pack_children(packer, value);
  json_decref(value);
}

const msgpack_object *value_of(const char *json) {
  static wp_packer packer;
  static msgpack_unpacked unpacked;
  wp_packer_destroy(&packer);
  pack_json(&packer, NULL, json);
  ck_assert_int_eq(msgpack_unpack_next(&unpacked, packer.buffer, packer.used, NULL), MSGPACK_UNPACK_SUCCESS);
  return &unpacked.data;
}

static const msgpack_object *child_of(const msgpack_object *parent, const char *name) {
  if (!isdigit((unsigned char)name[0])) return wp_map_find(parent, name);
  unsigned long index = strtoul(name, NULL, 10);
  bool exists = parent->type == MSGPACK_OBJECT_ARRAY && index < parent->via.array.size;
  return exists ? &parent->via.array.ptr[index] : NULL;
}

const msgpack_object *value_at(const msgpack_object *root, const char *path) {
  char *copy = strdup(path);
  char *rest = NULL;
  for (char *name = strtok_r(copy, ".", &rest); name && root; name = strtok_r(NULL, ".", &rest)) {
    root = child_of(root, name);
  }
  free(copy);
  require(root, "nothing at %s", path);
  return root;
}

int64_t integer_at(const msgpack_object *root, const char *path) {
  int64_t integer = 0;
  wp_error error;
  require(wp_value_integer(value_at(root, path), path, &integer, &error), "%s", error.message);
  return integer;
}

void assert_value(const msgpack_object *root, const char *path, const char *json) {
  const msgpack_object *found = value_at(root, path);
  require(msgpack_object_equal(*found, *value_of(json)), "%s is %s, not %s", path,
          wp_format_value(found).text, json);
}

void assert_error(const wp_error *error, wp_code code, const char *fragment) {
  require(error->code == code && strstr(error->message, fragment), "got %s: %s; wanted %s: %s",
          wp_code_names[error->code], error->message, wp_code_names[code], fragment);
}
