// Everything that a job can name.
#pragma once

#include "emulator/ops/plan.h"

extern const wp_names wp_operators;  // rows are wp_operator
extern const char *const wp_revision_names[WP_REVISION_COUNT];
