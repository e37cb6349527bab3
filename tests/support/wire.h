// MessagePack for tests, written as JSON with single quotes.
#pragma once

#include "protocol/reader.h"
#include "protocol/rpc.h"
#include "tests/support/suite.h"

// As ck_assert_msg, which writes to a file even when it passes: too dear for a million requests.
#define require(condition, ...) ((condition) ? (void)0 : ck_abort_msg(__VA_ARGS__))

// Writes one value.
void pack_json(wp_packer *packer, const char *key, const char *json);

// Adds the entries of a JSON object to the map that is open.
void pack_json_entries(wp_packer *packer, const char *json);

// Lives until the next call.
const msgpack_object *value_of(const char *json);

// The value at a path such as "outputs.0.shape", which must exist.
const msgpack_object *value_at(const msgpack_object *root, const char *path);
int64_t integer_at(const msgpack_object *root, const char *path);

void assert_value(const msgpack_object *root, const char *path, const char *json);
void assert_error(const wp_error *error, wp_code code, const char *fragment);
