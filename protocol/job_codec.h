// Jobs on the wire, driven by wp_job_keys.
#pragma once

#include "protocol/values.h"

// `others`, unless NULL, are the keys that the map may have besides a job's.
bool wp_job_decode(const msgpack_object *map, const wp_key_set *others, wp_job *job, wp_error *error);
