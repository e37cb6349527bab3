#include "clients/c/workload/tables/python_literal.h"

#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = 8 };

#define SPACES " \t\r\n"

static json_t *read_value(const char **at, int depth);

static bool accept(const char **at, char mark) {
  *at += strspn(*at, SPACES);
  if (**at != mark) return false;
  ++*at;
  return true;
}

// No name that a table uses needs an escape.
static json_t *read_text(const char **at) {
  const char *first = *at + 1;
  const char *end = strchr(first, **at);
  if (!end) return NULL;
  *at = end + 1;
  return json_stringn(first, (size_t)(end - first));
}

// The program that has loaded the library may have chosen a decimal comma.
static double read_real(const char *text, char **end) {
  locale_t plain = newlocale(LC_NUMERIC_MASK, "C", NULL);
  if (!plain) return NAN;
  const double real = strtod_l(text, end, plain);
  freelocale(plain);
  return real;
}

static bool is_word(const char *text, size_t bytes, const char *word) {
  return bytes == strlen(word) && strncmp(text, word, bytes) == 0;
}

static json_t *read_word(const char **at) {
  const char *word = *at;
  const size_t bytes = strcspn(word, SPACES ",:()[]{}'\"");
  if (bytes == 0) return NULL;
  *at += bytes;
  char *end = NULL;
  errno = 0;
  const long long whole = strtoll(word, &end, 10);
  if (end == *at && errno == 0) return json_integer(whole);
  const double real = read_real(word, &end);
  if (end == *at && isnan(real)) return json_string("nan");
  if (end == *at) return isfinite(real) ? json_real(real) : json_string(real < 0 ? "-inf" : "inf");
  if (is_word(word, bytes, "None")) return json_null();
  if (is_word(word, bytes, "True")) return json_true();
  if (is_word(word, bytes, "False")) return json_false();
  return json_stringn(word, bytes);
}

// NOLINTNEXTLINE(misc-no-recursion): to MAX_DEPTH
static bool read_member(const char **at, json_t *container, int depth) {
  json_t *first = read_value(at, depth);
  if (json_is_array(container)) return json_array_append_new(container, first) == 0;
  const bool ok = json_is_string(first) && accept(at, ':') &&
                  json_object_set_new(container, json_string_value(first), read_value(at, depth)) == 0;
  json_decref(first);
  return ok;
}

// NOLINTNEXTLINE(misc-no-recursion): to MAX_DEPTH
static json_t *read_members(const char **at, json_t *container, char closing, int depth) {
  bool may_go_on = depth <= MAX_DEPTH;
  while (!accept(at, closing)) {
    if (!may_go_on || !read_member(at, container, depth)) {
      json_decref(container);
      return NULL;
    }
    may_go_on = accept(at, ',');
  }
  return container;
}

// NOLINTNEXTLINE(misc-no-recursion): to MAX_DEPTH
static json_t *read_value(const char **at, int depth) {
  if (accept(at, '(')) return read_members(at, json_array(), ')', depth + 1);
  if (accept(at, '[')) return read_members(at, json_array(), ']', depth + 1);
  if (accept(at, '{')) return read_members(at, json_object(), '}', depth + 1);
  if (**at == '\'' || **at == '"') return read_text(at);
  static const char conversion[] = "float(";  // as in float('inf')
  if (strncmp(*at, conversion, strlen(conversion)) != 0) return read_word(at);
  *at += strlen(conversion);
  json_t *arguments = read_members(at, json_array(), ')', depth + 1);
  json_t *value = json_incref(json_array_get(arguments, 0));
  json_decref(arguments);
  return value;
}

json_t *wp_python_literal(const char *text) {
  json_t *value = read_value(&text, 0);
  if (text[strspn(text, SPACES)] == '\0') return value;
  json_decref(value);
  return NULL;
}
