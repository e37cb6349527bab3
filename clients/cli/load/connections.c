#include "clients/cli/load/connections.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// A private daemon's socket, in a folder that only this user can enter. Both last only until all have
// connected.
typedef struct {
  char folder[96], address[112];
} meeting_point;

static bool make_meeting_point(meeting_point *point, wp_error *error) {
  static const char name[] = "/warpool-XXXXXX";
  const char *parent = getenv("TMPDIR");
  if (!parent || !*parent || strlen(parent) + sizeof name > sizeof point->folder) parent = "/tmp";
  snprintf(point->folder, sizeof point->folder, "%s%s", parent, name);
  if (!mkdtemp(point->folder)) {
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "cannot make a folder for the daemon's socket in %s: %s; set TMPDIR", parent,
                   strerror(errno));
  }
  snprintf(point->address, sizeof point->address, "unix:%s/socket", point->folder);
  return true;
}

static void remove_meeting_point(const meeting_point *point) {
  unlink(point->address + strlen("unix:"));
  rmdir(point->folder);
}

// Where the session has no client yet, the call makes one, or records why it cannot.
static bool greet(wp_session *session) {
  json_t *info = wp_session_ask(session, "info", NULL);
  bool answered = info != NULL;
  json_decref(info);
  return answered;
}

static void swap_client(wp_session *session, warpool_client **client) {
  warpool_client *own = session->client;
  session->client = *client;
  *client = own;
}

static bool connect_all(wp_session *session, wp_connections *connections) {
  bool ok = greet(session);
  connections->clients[0] = session->client;
  for (int i = 1; ok && i < connections->count; i++) {
    swap_client(session, &connections->clients[i]);
    ok = greet(session);
    swap_client(session, &connections->clients[i]);
  }
  return ok;
}

static bool connect_privately(wp_session *session, wp_connections *connections) {
  meeting_point point;
  wp_error error;
  if (!make_meeting_point(&point, &error)) return wp_session_fail(session, &error);
  session->client = warpool_connect(&(warpool_options){.daemon_listen = point.address}, NULL);
  if (session->client) json_object_set_new(session->options, "server", json_string_nocheck(point.address));
  bool ok = connect_all(session, connections);
  json_object_del(session->options, "server");
  remove_meeting_point(&point);
  return ok;
}

bool wp_connections_open(wp_session *session, int count, wp_connections *connections) {
  *connections = (wp_connections){.count = count};
  if (count == 1 || wp_session_names_daemon(session)) return connect_all(session, connections);
  return connect_privately(session, connections);
}

// `made` maps the text of each tensor that is resident already to its {id}.
static json_t *put_tensors(wp_session *session, const json_t *tensors, json_t *made) {
  json_t *ids = json_array();
  for (size_t i = 0; i < json_array_size(tensors) && !session->failure; i++) {
    const json_t *tensor = json_array_get(tensors, i);
    char *key = json_dumps(tensor, JSON_SORT_KEYS);
    if (!json_object_get(made, key)) json_object_set_new(made, key, wp_session_ask(session, "put", tensor));
    json_array_append(ids, json_object_get(made, key));
    free(key);
  }
  return ids;
}

bool wp_connections_put(wp_session *session, const json_t *inputs, wp_connections *connections) {
  for (int i = 0; i < connections->count; i++) {
    json_t *made = json_object();
    connections->inputs[i] = json_array();
    swap_client(session, &connections->clients[i]);
    for (size_t job = 0; job < json_array_size(inputs); job++) {
      json_array_append_new(connections->inputs[i], put_tensors(session, json_array_get(inputs, job), made));
    }
    swap_client(session, &connections->clients[i]);
    json_decref(made);
  }
  return !session->failure;
}

void wp_connections_close(wp_session *session, wp_connections *connections) {
  session->client = NULL;
  for (int i = connections->count - 1; i >= 0; i--) {  // a private daemon ends with the first
    warpool_close(connections->clients[i]);
    json_decref(connections->inputs[i]);
  }
}
