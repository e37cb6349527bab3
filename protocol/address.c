#include "protocol/address.h"

#include <string.h>

bool wp_address_parse(const char *text, const char *field, wp_address *address, wp_error *error) {
  static const char scheme[] = "unix:";
  size_t skipped = sizeof scheme - 1;
  if (strncmp(text, scheme, skipped) != 0 || !text[skipped]) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "%s is \"%.200s\"; it must be unix:PATH", field, text);
  }
  const char *path = text + skipped;
  size_t length = strlen(path);
  if (length >= sizeof address->local.sun_path) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "%s is \"%.200s\"; a socket's path may have at most %zu bytes",
                   field, text, sizeof address->local.sun_path - 1);
  }
  *address = (wp_address){.local.sun_family = AF_UNIX, .length = sizeof address->local};
  memcpy(address->local.sun_path, path, length + 1);
  return true;
}
