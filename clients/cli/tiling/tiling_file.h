// A tiling as the binary struct that its kernel takes.
#pragma once

#include <jansson.h>

#include "emulator/base/job.h"

bool wp_tiling_file_write(const char *path, json_t *tiling, wp_error *error);
