#include "clients/cli/tiling/log.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "emulator/base/numbers.h"

enum { LINE_BYTES = 4096, NAME_BYTES = 32, MOST_NAMES = 4096, TRIPLE = 3 };

// A logged name that stands for one field, or for three.
typedef struct {
  const char *name;
  const char *fields[TRIPLE];
} alias;

static const alias ksize_one_aliases[] = {
    {"inputShape", {"dInput", "hInput", "wInput"}},
    {"outShape", {"dOutput", "hOutput", "wOutput"}},
    {"pad", {"padD", "padH", "padW"}},
    {0},
};

static const alias transpose_aliases[] = {
    {"dOut", {"dOutputInner", "dOutputTail", "dOutputOuter"}},
    {"hOut", {"hOutputInner", "hOutputTail", "hOutputOuter"}},
    {"wOut", {"wOutputInner", "wOutputTail", "wOutputOuter"}},
    {"usedCore", {"usedCoreNum"}},
    {"normalProc", {"normalCoreProcessNum"}},
    {"tailProc", {"tailCoreProcessNum"}},
    {"input", {"inputBufferSize"}},
    {"trans", {"transBufferSize"}},
    {"max", {"maxValueBufferSize"}},
    {"argmax", {"argmaxBufferSize"}},
    {"index", {"deltaIndexBufferSize"}},
    {0},
};

typedef struct {
  const char *strategy, *revision;
  const char *marks[2];  // a line with either is one of its messages
  const char *unlogged;
  const alias *aliases;
  bool line_per_field;  // then its other lines have no mark
} log_format;

// A line is of the first format that matches.
static const log_format formats[] = {
    {"gather", NULL, {"3DWithArgmaxV2GatherBaseInfo", "dOutputInner"}, ""},
    {"big_kernel", "2026-08", {"multiCoreNum:"}, ""},
    {"big_kernel", "2026-02", {"isSigOut:"}, " dD dH dW "},
    {"simt", NULL, {"threadNums:"}, ""},
    {"ksize_one", "2026-08", {"tailCoreTailUbFactor:"}, "", ksize_one_aliases, true},
    {"nc_transpose",
     "2026-08",
     {"NcTranspose tiling:"},
     " dInput hInput wInput dOutput hOutput wOutput dKernel hKernel wKernel dStride hStride wStride"
     " padFront padLeft padTop castBufferSize ",
     transpose_aliases},
};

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

static const log_format *format_of(const char *line) {
  for (int i = 0; i < WP_COUNT(formats); i++) {
    const char *const *marks = formats[i].marks;
    if (strstr(line, marks[0]) || (marks[1] && strstr(line, marks[1]))) return &formats[i];
  }
  return NULL;
}

static bool find_format(line_reader line, const log_format **found, wp_error *error) {
  int first = 0;
  while (next_line(&line)) {
    const log_format *format = format_of(line.text);
    if (!format || format == *found) continue;
    if (*found) {
      return wp_fail(error, WP_INVALID_ARGUMENT,
                     "line %d logs a tiling of %s, and line %d one of %s; keep only the lines of one launch",
                     first, (*found)->strategy, line.number, format->strategy);
    }
    *found = format;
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
  if (!earlier && json_object_size(file->logged) < MOST_NAMES)
    json_object_set_new(file->logged, name, json_integer(value));
  if (earlier && json_integer_value(earlier) != value && !json_object_get(file->conflicts, name))
    json_object_set_new(file->conflicts, name, json_integer(line));
}

static void note_pair(wp_tiling_file *file, const alias *aliases, const char *name, const char *rest,
                      int line) {
  int64_t numbers[TRIPLE];
  int count = read_numbers(rest, numbers);
  while (aliases && aliases->name && strcmp(aliases->name, name) != 0) aliases++;
  const alias *meant = aliases && aliases->name ? aliases : &(alias){name, {name}};
  for (int i = 0; i < count && meant->fields[i]; i++) note_value(file, meant->fields[i], numbers[i], line);
}

static void read_pairs(const line_reader *line, const log_format *format, wp_tiling_file *file) {
  for (const char *at = line->text; *at;) {
    int length = 0;
    while (isalnum((unsigned char)at[length]) || at[length] == '_') length++;
    if (length > 0 && length < NAME_BYTES && isalpha((unsigned char)*at)) {
      char name[NAME_BYTES];
      snprintf(name, sizeof name, "%.*s", length, at);
      note_pair(file, format->aliases, name, at + length, line->number);
    }
    at += length ? length : 1;
  }
}

bool wp_tiling_log_read(const char *text, size_t bytes, wp_tiling_file *file, wp_error *error) {
  line_reader line = {text, text + bytes};
  const log_format *format = NULL;
  if (!find_format(line, &format, error)) return false;
  if (!format) return true;
  *file = (wp_tiling_file){.strategy = format->strategy,
                           .revision = format->revision,
                           .logged = json_object(),
                           .conflicts = json_object(),
                           .unlogged = format->unlogged};
  while (next_line(&line)) {
    if (format->line_per_field || format_of(line.text)) read_pairs(&line, format, file);
  }
  return true;
}
