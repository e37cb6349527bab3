// What the daemon says of the job's operator. Nothing in the command line goes by an operator's name.
#pragma once

#include "clients/cli/session.h"

// Its row of `info`, which is empty if the daemon knows no such operator. NULL on failure.
json_t *wp_operator_row(wp_session *session, const char *op);
