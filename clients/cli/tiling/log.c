#include "clients/cli/tiling/log.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "emulator/base/numbers.h"

enum { LINE_BYTES = 4096, NAME_BYTES = 32, MOST_NAMES = 4096, TRIPLE = 3 };

typedef struct {
  const char *at, *end;
  int number;
  char text[LINE_BYTES];  // the line's end, if it is longer: a message follows its prefix
} line_reader;

static bool next_line(line_reader *line) {
  if (line->at == line->end) return false;
  const char *stop = line->at;
  while (stop < line->end && *stop != '\n' && *stop != '\r') stop++;
  size_t length = (size_t)wp_min(stop - line->at, LINE_BYTES - 1);
  memcpy(line->text, stop - length, length);
  line->text[length] = '\0';
  if (line->end - stop >= 2 && memcmp(stop, "\r\n", 2) == 0) stop++;
  line->at = stop + (stop < line->end);
  line->number++;
  return true;
}

static bool is_message(const char *line, const wp_file_form *form) {
  for (const char *const *mark = form->marks; *mark; mark++) {
    if (strstr(line, *mark)) return !form->unless || !strstr(line, form->unless);
  }
  return false;
}

static bool find_form(line_reader line, const wp_file_forms *forms, const wp_file_form **found,
                      wp_error *error) {
  const wp_file_form *end = forms->forms + forms->count;
  int first = 0;
  while (next_line(&line)) {
    const wp_file_form *form = forms->forms;
    while (form < end && !is_message(line.text, form)) form++;
    if (form == end || form == *found) continue;
    if (*found) {
      return wp_fail(error, WP_INVALID_ARGUMENT,
                     "line %d logs a tiling of %s, and line %d one of %s; keep only the lines of one launch",
                     first, (*found)->strategy, line.number, form->strategy);
    }
    *found = form;
    first = line.number;
  }
  return true;
}

// What follows a name: ":1", ": 1", "=1", "[1/2/3]" or ": [1, 2, 3]". Returns how many numbers it has.
static int read_numbers(const char *text, int64_t numbers[TRIPLE]) {
  size_t joint = strspn(text, ":= \t\xc2\xa0");
  bool listed = text[joint] == '[';
  if (!listed && strcspn(text, ":=") >= joint) return 0;
  text += joint + listed;
  int count = 0;
  for (char *end = NULL; count < (listed ? TRIPLE : 1); text = end + strspn(end, ",/ ")) {
    errno = 0;
    numbers[count] = strtoll(text, &end, 10);
    if (errno || end == text || isalpha((unsigned char)*end) ||
        (*end == '.' && isdigit((unsigned char)end[1])))
      break;
    count++;
  }
  return count;
}

static void note_value(wp_tiling_file *file, const char *name, int64_t value, int line) {
  const json_t *earlier = json_object_get(file->logged, name);
  const bool replaces = earlier && json_is_true(json_object_get(file->form->log, "restates"));
  if (replaces || (!earlier && json_object_size(file->logged) < MOST_NAMES))
    json_object_set_new(file->logged, name, json_integer(value));
  if (earlier && !replaces && json_integer_value(earlier) != value && !json_object_get(file->conflicts, name))
    json_object_set_new(file->conflicts, name, json_integer(line));
}

// A logged name stands for itself, unless `aliases` gives the fields of its numbers.
static void note_pair(wp_tiling_file *file, const json_t *aliases, const char *name, const char *rest,
                      int line) {
  int64_t numbers[TRIPLE];
  int count = read_numbers(rest, numbers);
  if (count == 0) return;
  const json_t *fields = json_object_get(aliases, name);
  if (!fields) note_value(file, name, numbers[0], line);
  for (int i = 0; i < count; i++) {
    const char *field = json_string_value(json_array_get(fields, (size_t)i));
    if (field) note_value(file, field, numbers[i], line);
  }
}

static void read_pairs(const line_reader *line, const json_t *aliases, wp_tiling_file *file) {
  for (const char *at = line->text; *at;) {
    int length = 0;
    while (isalnum((unsigned char)at[length]) || at[length] == '_') length++;
    if (length > 0 && length < NAME_BYTES && isalpha((unsigned char)*at)) {
      char name[NAME_BYTES];
      snprintf(name, sizeof name, "%.*s", length, at);
      note_pair(file, aliases, name, at + length, line->number);
    }
    at += length ? length : 1;
  }
}

bool wp_tiling_log_read(const char *text, size_t bytes, const wp_file_forms *forms, wp_tiling_file *file,
                        wp_error *error) {
  line_reader line = {text, text + bytes};
  const wp_file_form *form = NULL;
  if (!find_form(line, forms, &form, error)) return false;
  if (!form) return true;
  *file = (wp_tiling_file){.form = form, .logged = json_object(), .conflicts = json_object()};
  const json_t *aliases = json_object_get(form->log, "aliases");
  const bool line_per_field = json_is_true(json_object_get(form->log, "line_per_field"));
  while (next_line(&line)) {
    if (line_per_field || is_message(line.text, form)) read_pairs(&line, aliases, file);
  }
  return true;
}
