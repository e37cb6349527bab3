// Between JSON and MessagePack.
#pragma once

#include <jansson.h>

#include "protocol/packer.h"

// `key` is NULL outside a map.
void wp_pack_json(wp_packer *packer, const char *key, json_t *value);

// What JSON cannot hold is left out of a map if it is binary, and is null otherwise. NULL if memory ran out.
json_t *wp_json_from_msgpack(const msgpack_object *value);
