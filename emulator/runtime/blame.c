#include "emulator/runtime/blame.h"

void wp_blame_element(const wp_plan *plan, int64_t element, const char *cause, wp_error *error) {
  const int indices = plan->op->indices_input;
  wp_shape at = indices ? plan->summary.inputs[indices].shape : plan->summary.outputs[0].shape;
  for (int64_t axis = at.rank - 1, rest = element; axis >= 0; axis--) {
    int64_t extent = at.dims[axis];
    at.dims[axis] = rest % extent;
    rest /= extent;
  }
  wp_error_set(error, WP_INVALID_ARGUMENT, "%s, first at %s of the %s", cause, wp_format_shape(&at).text,
               indices ? "indices" : "output");
  wp_error_add_number(error, "element", element);
}

void wp_blame_index(const wp_plan *plan, const void *indices, int64_t element, wp_error *error) {
  wp_blame_element(plan, element, "an index lies outside its window", error);
  plan->op->explain_stray_index(plan, indices, element, error);
}
