#include "clients/c/tiling/log_lines.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "clients/c/tiling/structs.h"
#include "emulator/base/numbers.h"

#define DIGITS "0123456789"

static const char name_opening[] = "OpName:[";

// Those of <ctype.h> follow the caller's locale.
static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static bool is_capital(char c) { return c >= 'A' && c <= 'Z'; }
static bool is_letter(char c) { return is_capital(c) || (c >= 'a' && c <= 'z'); }
static bool is_in_name(char c) { return is_letter(c) || is_digit(c) || c == '_'; }

// Keeps the end of what does not fit.
static void copy_span(char *to, size_t size, const char *start, const char *end) {
  const size_t length = (size_t)wp_min(end - start, (int64_t)size - 1);
  memcpy(to, end - length, length);
  to[length] = '\0';
}

void wp_log_lines_begin(wp_log_line *line, const char *text, size_t bytes) {
  *line = (wp_log_line){text, text + bytes, memchr(text, '\n', bytes) ? '\n' : '\r', .next_number = 1};
}

// A terminal's code is ESC, '[', any parameters, and a letter.
static void copy_plain(char *to, const char *from, const char *end) {
  for (; from < end; from++) {
    if (*from == '\033' && end - from > 1 && from[1] == '[') {
      while (from < end - 1 && !is_letter(*from)) from++;
    } else {
      *to++ = (char)(*from ? *from : ' ');
    }
  }
  *to = '\0';
}

// The module and the process, as "OP(41" in "[INFO] OP(41,python3):". Returns their end, or NULL.
static const char *find_process(const char *text, const char **start) {
  for (const char *open = strchr(text, '('); open; open = strchr(open + 1, '(')) {
    const char *end = open + 1 + strspn(open + 1, DIGITS);
    const char *module = open;
    while (module > text && is_capital(module[-1])) module--;
    *start = module;
    if (module < open && end > open + 1 && *end == ',') return end;
  }
  return NULL;
}

// The first number in brackets of its own, as in "[tiling.cpp:88][41]".
static const char *find_thread(const char *text, const char *end) {
  for (const char *open = strchr(text, '['); open && open < end; open = strchr(open + 1, '[')) {
    const size_t digits = strspn(open + 1, DIGITS);
    if (digits > 0 && open[1 + digits] == ']' && (open == text || !is_in_name(open[-1]))) return open + 1;
  }
  return NULL;
}

static void read_prefix(wp_log_line *line) {
  const char *text = line->text;
  const char *opening = strstr(text, name_opening);
  const char *start = text;
  const char *process_end = find_process(text, &start);
  line->message = text;
  if (opening && process_end > opening) process_end = NULL;
  if (!opening && !process_end) return;
  char process[sizeof line->process] = "";
  if (process_end) copy_span(process, sizeof process, start, process_end);
  const char *thread = find_thread(process_end ? process_end : text, opening ? opening : text + strlen(text));
  // A logger that splits a message into lines repeats only its own part of the prefix.
  if (!opening && !thread && strcmp(process, line->process) == 0) return;
  memcpy(line->process, process, sizeof process);
  line->thread[0] = line->op_name[0] = '\0';
  if (thread) copy_span(line->thread, sizeof line->thread, thread, thread + strspn(thread, DIGITS));
  if (!opening) return;
  const char *name = opening + strlen(name_opening);
  line->message = name + strcspn(name, "]");
  copy_span(line->op_name, sizeof line->op_name, name, line->message);
}

bool wp_log_lines_next(wp_log_line *line) {
  if (line->at == line->end) return false;
  const char *stop = line->at;
  while (stop < line->end && *stop != '\n' && *stop != '\r') stop++;
  copy_plain(line->text, stop - wp_min(stop - line->at, WP_LOG_LINE_BYTES - 1), stop);
  if (line->end - stop >= 2 && memcmp(stop, "\r\n", 2) == 0) stop++;
  line->number = line->next_number;
  if (stop < line->end && *stop == line->counted_end) line->next_number++;
  line->at = stop < line->end ? stop + 1 : stop;
  read_prefix(line);
  return true;
}

// Returns how many numbers follow a name.
static int read_numbers(const char *text, int64_t numbers[WP_PAIR_NUMBERS]) {
  const size_t joint = strspn(text, ":= \t\xc2\xa0");  // the last is a no-break space
  const bool is_list = text[joint] == '[';
  if (!is_list && !memchr(text, ':', joint) && !memchr(text, '=', joint)) return 0;
  text += is_list ? joint + 1 : joint;
  const int most = is_list ? WP_PAIR_NUMBERS : 1;
  for (int count = 0; count < most; count++) {
    char *end = NULL;
    errno = 0;
    numbers[count] = wp_word_of_text(text, &end);
    if (errno || end == text || is_letter(*end) || (*end == '.' && is_digit(end[1]))) return count;
    text = end + strspn(end, ",/ ");
  }
  return most;
}

bool wp_log_pairs_next(const char **at, wp_log_pair *pair) {
  const char *group = NULL;  // the word before, if a dot joins them
  for (const char *word = *at; *word; word = *at) {
    const char *end = word;
    while (is_in_name(*end)) end++;
    const bool is_group = end > word && *end == '.';
    *at = end == word || is_group ? end + 1 : end;
    pair->start = group ? group : word;
    group = is_group ? word : NULL;
    if (!is_letter(*word) || end - word >= WP_PAIR_NAME_BYTES) continue;
    pair->count = read_numbers(end, pair->numbers);
    if (pair->count == 0) continue;
    pair->qualifier_bytes = (size_t)(word - pair->start);
    copy_span(pair->name, sizeof pair->name, word, end);
    return true;
  }
  return false;
}
