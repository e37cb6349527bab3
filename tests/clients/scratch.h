// A folder of its own for each test, with files and shell commands in it.
#pragma once

#include <jansson.h>

#include "emulator/base/numbers.h"
#include "tests/support/suite.h"

// Each test then starts in an empty folder, with the built programs on PATH and no WARPOOL_SERVER.
void use_scratch_folder(TCase *tests);

void write_file(const char *path, const void *data, size_t bytes);
void write_text(const char *path, const char *text);

// `dictionary` is the header's text.
void write_npy(const char *path, int version, const char *dictionary, const void *data, size_t bytes);

// Asserts the command's exit status. Returns its output and errors, which last until the next call.
const char *shell(int status, const char *command);

// The same, for a command that is put together as by printf.
const char *shell_with(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

// The same, for one that prints only JSON. The caller releases it.
json_t *result_of(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

static inline json_t *item(const json_t *map, const char *list, size_t position) {
  return json_array_get(json_object_get(map, list), position);
}

void assert_contains(const char *text, const char *part);
void assert_lacks(const char *text, const char *part);

// Both maps have the key, with equal values.
void assert_same_at(const json_t *one, const json_t *other, const char *key);

// Saves a Markdown page's code blocks of one language, of which it must have some.
void extract_blocks(const char *page, const char *language, const char *path);

// Runs `setup` and then the page's `sh` blocks, and looks for each line of its `text` blocks in what they
// print.
void follow_page(const char *page, const char *setup);
