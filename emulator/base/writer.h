// A sink for maps and lists, so that the emulator can describe its results without knowing the wire.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "emulator/base/names.h"

enum { WP_ENTRY_BYTES = 28 };  // for sizing reports: more than a key and its number take on average

// `key` names the entry inside a map, and is NULL inside a list. Keys and texts are copied at once.
typedef struct wp_writer wp_writer;
struct wp_writer {
  void (*begin_map)(wp_writer *out, const char *key);
  void (*begin_list)(wp_writer *out, const char *key);
  void (*end)(wp_writer *out);
  void (*integer)(wp_writer *out, const char *key, int64_t value);
  void (*real)(wp_writer *out, const char *key, double value);
  void (*boolean)(wp_writer *out, const char *key, bool value);
  void (*text)(wp_writer *out, const char *key, const char *value);
  void (*unsigned_integer)(wp_writer *out, const char *key, uint64_t value);
};

static inline void wp_write_integers(wp_writer *out, const char *key, const int64_t *values, int count) {
  out->begin_list(out, key);
  for (int i = 0; i < count; i++) out->integer(out, NULL, values[i]);
  out->end(out);
}

static inline void wp_write_names(wp_writer *out, const char *key, wp_names names) {
  out->begin_list(out, key);
  for (int row = 0; row < names.count; row++) out->text(out, NULL, wp_name_at(names, row));
  out->end(out);
}
