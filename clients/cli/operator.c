#include "clients/cli/operator.h"

#include <strings.h>

#include "clients/cli/view/figures.h"

json_t *wp_operator_row(wp_session *session, const char *op) {
  json_t *info = wp_session_ask(session, "info", NULL);
  if (!info) return NULL;
  json_t *found = json_object();
  size_t at;
  json_t *row;
  json_array_foreach(json_object_get(info, "operators"), at, row) {
    if (strcasecmp(wp_text_at(row, "name"), op) == 0) json_object_update(found, row);
  }
  json_decref(info);
  return found;
}
