#include "clients/cli/operator.h"

#include <strings.h>

#include "clients/cli/view/figures.h"
#include "clients/cli/view/table.h"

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

json_t *wp_operator_forms(wp_session *session, const char *purpose, wp_file_forms *forms) {
  json_t *params = json_object();
  wp_copy_fields(params, session->job, (const char *[]){"op", "chip", NULL});
  json_t *description = wp_session_ask(session, "describe", params);
  json_decref(params);
  if (!description) return NULL;
  wp_file_forms_list(description, wp_text_at(session->job, "revision"), forms);
  if (forms->count > 0) return description;
  wp_error error;
  wp_error_set(&error, WP_INVALID_ARGUMENT,
               "%s needs the vendor's tiling struct, and none is modelled for %.32s", purpose,
               wp_text_at(description, "name"));
  wp_session_fail(session, &error);
  json_decref(description);
  return NULL;
}
