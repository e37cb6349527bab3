// The event loop, from opening the sockets to the end of a drain.
#pragma once

#include "server/config.h"

// Serves until SIGINT or SIGTERM, or until the connection on serve_fd closes. False if it could not start.
bool wp_daemon_run(const wp_config *config, wp_error *error);
