// Jobs on the wire, driven by wp_job_keys.
#pragma once

#include "protocol/values.h"

// `others`, unless NULL, are the keys that the map may have besides a job's.
bool wp_job_decode(const msgpack_object *map, const wp_key_set *others, wp_job *job, wp_error *error);

// Checks only that it is a bin within the limit, and borrows its bytes. `value` may be NULL.
bool wp_value_bytecode(const msgpack_object *value, const char *field, wp_job_source *code, wp_error *error);

// A map of integers under any names. `fields` starts zeroed.
bool wp_value_fields(const msgpack_object *value, const char *field, wp_fields *fields, wp_error *error);

// For a request that is no job, but has the job key of that name. `value` may be NULL, and an empty word
// stands for the default.
bool wp_job_decode_key(const msgpack_object *value, const char *name, wp_job *job, wp_error *error);
