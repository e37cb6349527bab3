// --emit-tiling: a plan's tiling as the struct that its kernel takes.
#pragma once

#include "clients/cli/options/flag.h"
#include "clients/cli/session.h"

// The row for a command's table of flags.
#define WP_EMIT_TILING_FLAG(whose) \
  { "emit_tiling", WP_FLAG_OUTPUT, "FILE", "save " whose " as the binary struct that its kernel takes" }

bool wp_tiling_file_write(const char *path, json_t *tiling, wp_error *error);

// Does nothing without the flag. It refuses a plan with choices that the struct cannot carry, with the
// failure recorded.
bool wp_emit_tiling(wp_session *session, const json_t *plan);
