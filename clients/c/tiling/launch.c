#include "clients/c/tiling/launch.h"

#include <string.h>

#include "clients/c/json.h"

#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

wp_launch_owner wp_owner_named(const char *op_name, const wp_file_forms *forms) {
  // The scopes before a node's name say nothing of its type: a forward can be recomputed under "Gradients/".
  const char *slash = strrchr(op_name, '/');
  const char *name = slash ? slash + 1 : op_name;
  const char *own = wp_text_at(forms->logged_as, "own");
  if (*own && strcasestr(name, own)) return WP_OWN_OPERATOR;
  const json_t *others = json_object_get(forms->logged_as, "others");
  for (size_t i = 0; i < json_array_size(others); i++) {
    const char *word = json_string_value(json_array_get(others, i));
    if (word && strcasestr(name, word)) return WP_OTHER_OPERATOR;
  }
  const bool is_type = strspn(op_name, CAPITALS) > 0 &&
                       !op_name[strspn(op_name, CAPITALS "abcdefghijklmnopqrstuvwxyz0123456789")];
  return is_type && !strcasestr(own, op_name) ? WP_UNKNOWN_OPERATOR : WP_ANY_OPERATOR;
}
