// Decides when a connection's next request may go in. One that finds no room waits, and holds up those behind
// it. Once a connection has been pushed back for queue_wait_ms without catching up, such requests are refused
// at once.
#pragma once

#include "server/connection.h"

typedef enum {
  WP_INTAKE_CAUGHT_UP,
  WP_INTAKE_TURN_OVER,
  WP_INTAKE_BLOCKED,  // until work ends, replies leave or memory comes back
} wp_intake_state;

// Dispatches the requests that have arrived whole.
wp_intake_state wp_intake_run(wp_connection *connection);

void wp_intake_stop_waiting(wp_connection *connection);

// Answers the unfinished message with an error, and reads no more.
void wp_intake_refuse_stream(wp_connection *connection, const wp_error *error);
