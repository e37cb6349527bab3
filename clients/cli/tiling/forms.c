#include "clients/cli/tiling/forms.h"

#include <stdbool.h>
#include <strings.h>

#include "clients/cli/view/figures.h"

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
                           json_object_get(tiling, "log")};
    for (size_t i = 0; i < WP_MAX_MARKS; i++)
      form->marks[i] = json_string_value(json_array_get(json_object_get(form->log, "marks"), i));
    form->unless = json_string_value(json_object_get(form->log, "unless"));
  }
}

void wp_file_forms_list(json_t *description, const char *revision, wp_file_forms *forms) {
  json_t *planners = json_object_get(description, "planners");
  size_t at;
  json_t *planner;
  forms->count = 0;
  json_array_foreach(planners, at, planner) {
    if (strcasecmp(wp_text_at(planner, "revision"), revision) == 0) add_forms(planner, forms);
  }
  json_array_foreach(planners, at, planner) add_forms(planner, forms);
}
