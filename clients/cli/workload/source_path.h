// Where the file is that a job names in `source`.
#pragma once

#include <jansson.h>

#include "emulator/base/error.h"

// Makes the job's `source` absolute, if it has one. A relative name starts from the folder of `file`, in
// which it was written; or from the working directory if that is NULL, standard input or a pipe.
bool wp_job_locate_source(json_t *job, const char *file, wp_error *error);
