// How a chain names its tensors: {input} for one of the request's, and {job, output} for a job's output.
#pragma once

#include "server/methods/chain.h"

bool wp_is_reference(const msgpack_object *value);

// The number of the tensor, or -1. Only the first `job_count` jobs can be named.
int wp_reference_find(const wp_chain *chain, int job_count, const msgpack_object *value, const char *field,
                      wp_error *error);
