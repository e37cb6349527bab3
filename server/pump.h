// Moves a connection's bytes, and answers each event on it, from its opening to its closing.
#pragma once

#include "server/connection.h"

// Takes the socket over. NULL if memory ran out.
wp_connection *wp_pump_open(wp_server *server, int fd, wp_scheme scheme, const char *peer);

// Has it served on the loop's next turn.
void wp_pump_wake(wp_connection *connection);

// For the executor.
void wp_pump_on_work_ended(wp_work *work);

// Cancels its work and drops its tensors and unsent replies.
void wp_pump_close(wp_connection *connection);
