// The cases of the vendor's ATK test tables, as jobs.
#pragma once

#include <jansson.h>

#include "emulator/base/error.h"

bool wp_is_atk_case(const json_t *record);

// Replaces the case's keys by those of a job file.
bool wp_atk_to_job(json_t *record, wp_error *error);
