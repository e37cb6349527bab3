#pragma once

#include <jansson.h>

// Takes a reply over until the test's process ends, so that the test need not release it.
static inline json_t *kept(json_t *reply) {
  static json_t *all;
  if (!all) all = json_array();
  json_array_append_new(all, reply);
  return reply;
}
