// --report: a command's result as one self-contained HTML page.
#pragma once

#include "clients/cli/options/flag.h"
#include "clients/cli/session.h"

// The row for a command's table of flags.
#define WP_REPORT_FLAG \
  { "report", WP_FLAG_OUTPUT, "FILE.html", "save the result as a page with charts" }

// Writes the page whole or not at all; without --report, it does nothing. `kind` is the command's name, and
// picks the view in page/ that draws `data`.
bool wp_report_save(wp_session *session, const char *kind, json_t *data);
