// --report: a command's result as one self-contained HTML page.
#pragma once

#include "clients/cli/files/output.h"
#include "clients/cli/options/flag.h"
#include "clients/cli/session.h"

// The row for a command's table of flags.
#define WP_REPORT_FLAG \
  { "report", WP_FLAG_OUTPUT, "FILE.html", "save the result as a page with charts", NULL }

typedef struct {
  bool wanted;
  wp_output file;
} wp_report;

// Call it before the work starts. It refuses a file that cannot be written, with the failure recorded.
bool wp_report_prepare(wp_session *session, wp_report *report);

// Writes the page whole or not at all; without --report, it does nothing. `kind` is the command's name, and
// picks the view in page/ that draws `data`.
bool wp_report_save(wp_session *session, wp_report *report, const char *kind, json_t *data);
