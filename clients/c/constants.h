// A request's `constants` may name a file, which the daemon never reads.
#pragma once

#include <jansson.h>

#include "emulator/base/error.h"

// Replaces each such name, in the parameters or in any of their jobs, by the map that the file holds.
bool wp_params_read_constants(json_t *params, wp_error *error);
