// Where the file is that a job names in `source` or `constants`.
#pragma once

#include <jansson.h>

#include "emulator/base/error.h"

// Makes the name under `key` absolute, if there is one. A relative name starts from the folder of `file`, in
// which it was written; or from the working directory if that is NULL, standard input or a pipe.
bool wp_job_locate(json_t *job, const char *key, const char *file, wp_error *error);

static inline bool wp_job_locate_source(json_t *job, const char *file, wp_error *error) {
  return wp_job_locate(job, "source", file, error);
}
