// Jansson's values: to and from MessagePack, and short ways to read them.
#pragma once

#include <jansson.h>

#include "protocol/packer.h"

// `key` is NULL outside a map.
void wp_pack_json(wp_packer *packer, const char *key, json_t *value);

// What JSON cannot hold, such as NaN, is null; but a map's binary values are left out, and a number from 2^63
// on keeps its digits as text. NULL if memory ran out.
json_t *wp_json_of(const msgpack_object *value);

// As 56.0 is, and no real so big that it may have been rounded.
bool wp_json_is_whole_real(const json_t *value);

// Whether a list has that text, which may be NULL.
bool wp_json_lists(const json_t *list, const char *text);

// The texts of a list, up to NULL. The caller frees the array, which is NULL if memory ran out.
const char **wp_json_words(const json_t *list);

// Zero or empty where the map has no such value.
double wp_real_at(const json_t *map, const char *key);
json_int_t wp_integer_at(const json_t *map, const char *key);
const char *wp_text_at(const json_t *map, const char *key);

// Copies those of the keys, up to NULL, that `from` has.
void wp_copy_fields(json_t *to, const json_t *from, const char *const *keys);
