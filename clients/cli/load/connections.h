// The connections that carry the load, all to one daemon, each with the jobs' inputs resident.
#pragma once

#include "clients/cli/load/generator.h"
#include "clients/cli/session.h"

typedef struct {
  int count;
  warpool_client *clients[WP_MAX_CONNECTIONS];
  json_t *inputs[WP_MAX_CONNECTIONS];  // for each job, a list of {id}
} wp_connections;

// The session must not be connected yet. It shares the first connection. Close them even on failure.
bool wp_connections_open(wp_session *session, int count, wp_connections *connections);

// `inputs` has a list of generated tensors for each job. Equal tensors are made once on a connection.
bool wp_connections_put(wp_session *session, const json_t *inputs, wp_connections *connections);

void wp_connections_close(wp_session *session, wp_connections *connections);
