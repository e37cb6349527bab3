// MessagePack-RPC's envelopes, and the errors that replies carry.
#pragma once

#include "protocol/packer.h"
#include "protocol/values.h"

// The msgid of the error that answers bytes in which no msgid can be found.
#define WP_NO_MSGID UINT32_MAX

typedef struct {
  bool wants_reply;  // false for a notification
  uint32_t msgid;
  const msgpack_object *method;  // a string
  const msgpack_object *params;  // a map
} wp_request;

// Even on failure, `wants_reply` and `msgid` say how to answer.
bool wp_request_decode(const msgpack_object *message, wp_request *request, wp_error *error);

// The msgid in the first bytes of a request that could not be read, or WP_NO_MSGID.
uint32_t wp_request_peek_msgid(struct iovec start);

// Between these two, write the entries of the params map.
void wp_request_begin(wp_packer *packer, uint32_t msgid, const char *method);
void wp_request_end(wp_packer *packer);

// Copies a whole request that was packed with WP_NO_MSGID, and gives the copy a msgid.
void wp_request_repeat(wp_packer *packer, uint32_t msgid, const char *encoded, size_t bytes);

typedef struct {
  uint32_t msgid;
  const msgpack_object *error;  // NULL on success
  const msgpack_object *result;
} wp_reply;

// Fails only if the message is no reply at all.
bool wp_reply_decode(const msgpack_object *message, wp_reply *reply, wp_error *error);

// Between these two, write one value: the result.
void wp_reply_begin(wp_packer *packer, uint32_t msgid);
void wp_reply_end(wp_packer *packer);

void wp_reply_error(wp_packer *packer, uint32_t msgid, const wp_error *error);

// Adds `code`, `message` and the details to the map that is open.
void wp_error_write(const wp_error *error, wp_writer *out);

// Takes the code and the message; the details stay in the map. An unknown code reads as invalid_argument.
void wp_error_decode(const msgpack_object *map, wp_error *error);
