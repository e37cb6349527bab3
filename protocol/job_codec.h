// Jobs on the wire, driven by wp_job_keys.
#pragma once

#include "emulator/base/writer.h"
#include "protocol/values.h"

// `others`, unless NULL, are the keys that the map may have besides a job's.
bool wp_job_decode(const msgpack_object *map, const wp_key_set *others, wp_job *job, wp_error *error);

// Sets one key of a job, as wp_job_decode does for each entry.
bool wp_job_set(wp_job *job, const wp_job_key *key, const msgpack_object *value, wp_error *error);
