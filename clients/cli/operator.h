// What the daemon says of the job's operator. Nothing in the command line goes by an operator's name.
#pragma once

#include "clients/cli/session.h"
#include "clients/cli/tiling/forms.h"

// Its row of `info`, which is empty if the daemon knows no such operator. NULL on failure.
json_t *wp_operator_row(wp_session *session, const char *op);

// Lists the forms of its tiling data, and returns the `describe` reply from which they borrow. NULL on
// failure, as where it has none for `purpose` to work with.
json_t *wp_operator_forms(wp_session *session, const char *purpose, wp_file_forms *forms);
