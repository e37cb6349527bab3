// A wp_writer that builds a JSON tree, for assertions.
#pragma once

#include <jansson.h>

#include "emulator/base/writer.h"

enum { RECORDER_DEPTH = 16 };

typedef struct {
  wp_writer writer;
  json_t *open[RECORDER_DEPTH];
  int depth;
} recorder;

// Starts with one map open.
recorder recorder_start(void);

// That map, which the caller releases. Fails the test if anything in it was left open.
json_t *recorder_finish(recorder *record);

// Both fail the test if the map has no such entry of that type.
int64_t integer_at(const json_t *map, const char *key);
const char *text_at(const json_t *map, const char *key);
