#include "protocol/unpack.h"

#include <assert.h>
#include <string.h>

#include "protocol/items.h"

_Static_assert(sizeof(msgpack_object_kv) == 2 * sizeof(msgpack_object), "a map is read as a list");

static msgpack_object integer_of(uint64_t bits, uint32_t bytes) {
  assert(bytes >= 1 && bytes <= sizeof bits);
  const uint64_t sign = UINT64_C(1) << (8 * bytes - 1);
  return (msgpack_object){bits & sign ? MSGPACK_OBJECT_NEGATIVE_INTEGER : MSGPACK_OBJECT_POSITIVE_INTEGER,
                          .via.u64 = (bits ^ sign) - sign};
}

static msgpack_object real_of(uint64_t bits, uint32_t bytes) {
  if (bytes == sizeof(double)) return (msgpack_object){MSGPACK_OBJECT_FLOAT64, .via.u64 = bits};
  float real = 0;
  memcpy(&real, &(uint32_t){(uint32_t)bits}, sizeof real);
  return (msgpack_object){MSGPACK_OBJECT_FLOAT32, .via.f64 = real};
}

static void set_scalar(wp_item_kind kind, uint8_t first, const uint8_t *body, uint32_t bytes,
                       msgpack_object *value) {
  const char *text = (const char *)body;
  switch (kind) {
    case WP_ITEM_BOOLEAN: *value = (msgpack_object){MSGPACK_OBJECT_BOOLEAN, .via.boolean = first & 1}; break;
    case WP_ITEM_FIXINT: *value = integer_of(first, 1); break;
    case WP_ITEM_INT: *value = integer_of(wp_big_endian(body, bytes), bytes); break;
    case WP_ITEM_UINT:
      *value = (msgpack_object){MSGPACK_OBJECT_POSITIVE_INTEGER, .via.u64 = wp_big_endian(body, bytes)};
      break;
    case WP_ITEM_FLOAT: *value = real_of(wp_big_endian(body, bytes), bytes); break;
    case WP_ITEM_STR: *value = (msgpack_object){MSGPACK_OBJECT_STR, .via.str = {bytes, text}}; break;
    case WP_ITEM_BIN: *value = (msgpack_object){MSGPACK_OBJECT_BIN, .via.bin = {bytes, text}}; break;
    case WP_ITEM_EXT:
      *value = (msgpack_object){MSGPACK_OBJECT_EXT, .via.ext = {(int8_t)*body, bytes - 1, text + 1}};
      break;
    default: *value = (msgpack_object){MSGPACK_OBJECT_NIL};
  }
}

// Returns where the values end.
// NOLINTNEXTLINE(misc-no-recursion): the scanner has bounded the depth
static const uint8_t *unpack_values(const uint8_t *next, msgpack_object *values, uint32_t count,
                                    msgpack_object **room) {
  for (msgpack_object *value = values; value < values + count; value++) {
    const uint8_t first = *next++;
    const wp_item_form form = wp_item_form_of(first);
    const uint32_t size = (uint32_t)wp_big_endian(next, form.count_bytes) + form.fixed;
    next += form.count_bytes;
    if (form.kind != WP_ITEM_LIST && form.kind != WP_ITEM_MAP) {
      set_scalar(form.kind, first, next, size, value);
      next += size;
      continue;
    }
    const bool is_map = form.kind == WP_ITEM_MAP;
    msgpack_object *items = *room;
    const uint32_t item_count = is_map ? 2 * size : size;
    *room += item_count;
    *value = is_map ? (msgpack_object){MSGPACK_OBJECT_MAP, .via.map = {size, (msgpack_object_kv *)items}}
                    : (msgpack_object){MSGPACK_OBJECT_ARRAY, .via.array = {size, items}};
    next = unpack_values(next, items, item_count, room);
  }
  return next;
}

msgpack_object wp_unpack(const uint8_t *bytes, msgpack_object *room) {
  msgpack_object message;
  unpack_values(bytes, &message, 1, &room);
  return message;
}
