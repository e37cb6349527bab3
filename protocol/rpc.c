#include "protocol/rpc.h"

#include <string.h>

#include "protocol/items.h"

enum { REQUEST, REPLY, NOTIFICATION };

static bool is_envelope(const msgpack_object *message, uint64_t type, uint32_t size) {
  if (message->type != MSGPACK_OBJECT_ARRAY || message->via.array.size != size) return false;
  const msgpack_object *first = message->via.array.ptr;
  return first->type == MSGPACK_OBJECT_POSITIVE_INTEGER && first->via.u64 == type;
}

static bool is_msgid(const msgpack_object *value) {
  return value->type == MSGPACK_OBJECT_POSITIVE_INTEGER && value->via.u64 <= UINT32_MAX;
}

static bool decode_params(const msgpack_object *params, const msgpack_object **map, wp_error *error) {
  static const msgpack_object empty = {.type = MSGPACK_OBJECT_MAP};
  if (params->type != MSGPACK_OBJECT_ARRAY || params->via.array.size > 1)
    return wp_refuse(error, params, "params", "a list that holds one map, or nothing");
  *map = params->via.array.size == 0 ? &empty : params->via.array.ptr;
  // Lua and PHP cannot tell an empty map from an empty list.
  if ((*map)->type == MSGPACK_OBJECT_ARRAY && (*map)->via.array.size == 0) *map = &empty;
  return (*map)->type == MSGPACK_OBJECT_MAP || wp_refuse(error, *map, "params[0]", "a map");
}

bool wp_request_decode(const msgpack_object *message, wp_request *request, wp_error *error) {
  *request = (wp_request){.wants_reply = !is_envelope(message, NOTIFICATION, 3), .msgid = WP_NO_MSGID};
  if (request->wants_reply) {
    if (message->type == MSGPACK_OBJECT_ARRAY && message->via.array.size > 1 &&
        is_msgid(&message->via.array.ptr[1])) {
      request->msgid = (uint32_t)message->via.array.ptr[1].via.u64;
    }
    if (!is_envelope(message, REQUEST, 4))
      return wp_refuse(error, message, "the message", "[0, msgid, method, params]");
    if (!is_msgid(&message->via.array.ptr[1]))
      return wp_refuse(error, &message->via.array.ptr[1], "msgid", "an integer from 0 to 2^32-1");
  }
  const msgpack_object *end = message->via.array.ptr + message->via.array.size;
  request->method = end - 2;
  if (request->method->type != MSGPACK_OBJECT_STR)
    return wp_refuse(error, request->method, "method", "a string");
  return decode_params(end - 1, &request->params, error);
}

uint32_t wp_request_peek_msgid(struct iovec start) {
  enum { LIST_OF_4 = 0x94, UINT8 = 0xcc, UINT32 = 0xce };
  const uint8_t *bytes = start.iov_base;
  if (start.iov_len < 3 || bytes[0] != LIST_OF_4 || bytes[1] != REQUEST) return WP_NO_MSGID;
  if (bytes[2] < 0x80) return bytes[2];
  if (bytes[2] < UINT8 || bytes[2] > UINT32) return WP_NO_MSGID;
  uint32_t width = 1U << (bytes[2] - UINT8);
  return start.iov_len < 3 + width ? WP_NO_MSGID : (uint32_t)wp_big_endian(bytes + 3, width);
}

static wp_writer *begin_envelope(wp_packer *packer, int type, uint32_t msgid) {
  wp_writer *out = &packer->writer;
  out->begin_list(out, NULL);
  out->integer(out, NULL, type);
  out->integer(out, NULL, msgid);
  return out;
}

void wp_request_begin(wp_packer *packer, uint32_t msgid, const char *method) {
  wp_writer *out = begin_envelope(packer, REQUEST, msgid);
  out->text(out, NULL, method);
  out->begin_list(out, NULL);
  out->begin_map(out, NULL);
}

void wp_request_end(wp_packer *packer) {
  for (int level = 0; level < 3; level++) packer->writer.end(&packer->writer);
}

void wp_request_repeat(wp_packer *packer, uint32_t msgid, const char *encoded, size_t bytes) {
  enum { MSGID_OFFSET = 3 };  // after the list's header, the type, and the marker of a 32-bit integer
  uint32_t big_endian = htobe32(msgid);
  wp_pack_encoded(packer, encoded, bytes);
  if (!packer->failed)
    memcpy(packer->buffer + packer->used - bytes + MSGID_OFFSET, &big_endian, sizeof msgid);
}

bool wp_reply_decode(const msgpack_object *message, wp_reply *reply, wp_error *error) {
  if (!is_envelope(message, REPLY, 4) || !is_msgid(&message->via.array.ptr[1]))
    return wp_refuse(error, message, "the reply", "[1, msgid, error, result]");
  const msgpack_object *items = message->via.array.ptr;
  *reply = (wp_reply){.msgid = (uint32_t)items[1].via.u64,
                      .error = items[2].type == MSGPACK_OBJECT_NIL ? NULL : &items[2],
                      .result = &items[3]};
  return true;
}

void wp_reply_begin(wp_packer *packer, uint32_t msgid) {
  begin_envelope(packer, REPLY, msgid);
  wp_pack_nil(packer, NULL);
}

void wp_reply_end(wp_packer *packer) { packer->writer.end(&packer->writer); }

void wp_reply_error(wp_packer *packer, uint32_t msgid, const wp_error *error) {
  wp_writer *out = begin_envelope(packer, REPLY, msgid);
  out->begin_map(out, NULL);
  wp_error_write(error, out);
  out->end(out);
  wp_pack_nil(packer, NULL);
  out->end(out);
}

void wp_error_write(const wp_error *error, wp_writer *out) {
  // A message may quote a client's text, and is bound for terminals and logs.
  char message[WP_MESSAGE_BYTES];
  memcpy(message, error->message, sizeof message);
  for (char *at = message; *at; at++) {
    if ((uint8_t)*at < ' ' || *at == 0x7f) *at = '?';
  }
  out->text(out, "code", wp_code_names[error->code]);
  out->text(out, "message", message);
  for (const wp_detail *detail = error->details; detail < error->details + error->detail_count; detail++) {
    if (detail->text) {
      out->text(out, detail->key, detail->text);
    } else {
      out->integer(out, detail->key, detail->number);
    }
  }
}

void wp_error_decode(const msgpack_object *map, wp_error *error) {
  wp_code code = WP_INVALID_ARGUMENT;
  for (int row = WP_OK + 1; row < WP_CODE_COUNT; row++) {
    if (wp_value_is(wp_map_find(map, "code"), wp_code_names[row])) code = (wp_code)row;
  }
  const msgpack_object *message = wp_map_find(map, "message");
  if (message && message->type == MSGPACK_OBJECT_STR) {
    wp_error_set(error, code, "%.*s", (int)message->via.str.size, message->via.str.ptr);
  } else {
    wp_error_set(error, code, "the daemon's error is %s", wp_format_value(map).text);
  }
}
