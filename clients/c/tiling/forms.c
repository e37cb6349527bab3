#include "clients/c/tiling/forms.h"

#include <strings.h>

#include "clients/c/json.h"

static bool is_listed(const wp_file_forms *forms, const json_t *tiling) {
  for (int i = 0; i < forms->count; i++) {
    if (json_equal(forms->forms[i].tiling, tiling)) return true;
  }
  return false;
}

static void add_forms(const json_t *planner, wp_file_forms *forms) {
  size_t at;
  json_t *strategy;
  json_array_foreach(json_object_get(planner, "strategies"), at, strategy) {
    json_t *tiling = json_object_get(strategy, "tiling");
    if (!tiling || forms->count == WP_MAX_FORMS || is_listed(forms, tiling)) continue;
    wp_file_form *form = &forms->forms[forms->count++];
    *form = (wp_file_form){wp_text_at(strategy, "name"), wp_text_at(planner, "revision"), tiling,
                           json_object_get(tiling, "fields"), json_object_get(tiling, "log")};
    for (size_t i = 0; i < WP_MAX_MARKS; i++) {
      form->marks[i] = json_string_value(json_array_get(json_object_get(form->log, "marks"), i));
      form->qualifiers[i] = json_string_value(json_array_get(json_object_get(form->log, "qualifiers"), i));
    }
    form->line_per_field = json_is_true(json_object_get(form->log, "line_per_field"));
    form->restates = json_is_true(json_object_get(form->log, "restates"));
    form->unless = json_string_value(json_object_get(form->log, "unless"));
  }
}

bool wp_file_forms_list(json_t *description, const char *revision, const char *purpose, wp_file_forms *forms,
                        wp_error *error) {
  json_t *planners = json_object_get(description, "planners");
  size_t at;
  json_t *planner;
  *forms = (wp_file_forms){wp_text_at(description, "name"), json_object_get(description, "logged_as")};
  json_array_foreach(planners, at, planner) {
    if (strcasecmp(wp_text_at(planner, "revision"), revision) == 0) add_forms(planner, forms);
  }
  json_array_foreach(planners, at, planner) add_forms(planner, forms);
  return forms->count > 0 ||
         wp_fail(error, WP_INVALID_ARGUMENT,
                 "%s needs the vendor's tiling struct, and none is modelled for %.32s", purpose, forms->op);
}
