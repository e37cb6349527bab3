#include "clients/c/tiling/structs.h"

#include <endian.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "clients/c/json.h"
#include "emulator/base/job.h"

#define SEPARATORS " \t\r\n,[]"

// Of an array; else 0.
static size_t length_of(const wp_file_form *form, const json_t *field) {
  return (size_t)wp_integer_at(json_object_get(form->tiling, "lengths"), json_string_value(field));
}

static size_t words_in(const wp_file_form *form) {
  size_t words = 0;
  for (size_t i = 0; i < json_array_size(form->fields); i++) {
    const size_t length = length_of(form, json_array_get(form->fields, i));
    words += length ? length : 1;
  }
  return words;
}

// Of the form's fields that are always 1, how many more are so than not. Any one field may be wrong.
static int likeness(const wp_file_form *form, const json_t *words) {
  int votes = 0;
  size_t at;
  json_t *field;
  json_array_foreach(form->fields, at, field) {
    if (wp_json_lists(json_object_get(form->tiling, "ones"), json_string_value(field)))
      votes += json_integer_value(json_array_get(words, at)) == 1 ? 1 : -1;
  }
  return votes;
}

json_t *wp_struct_of_words(const json_t *words, const wp_file_forms *forms, const wp_file_form **form) {
  *form = NULL;
  for (const wp_file_form *each = forms->forms; each < forms->forms + forms->count; each++) {
    if (words_in(each) != json_array_size(words)) continue;
    if (!*form || likeness(each, words) > likeness(*form, words)) *form = each;
  }
  if (!*form) return NULL;
  json_t *fields = json_object();
  size_t next = 0;
  for (size_t i = 0; i < json_array_size((*form)->fields); i++) {
    const json_t *field = json_array_get((*form)->fields, i);
    const size_t length = length_of(*form, field);
    json_t *value = length ? json_array() : json_incref(json_array_get(words, next++));
    for (size_t element = 0; element < length; element++)
      json_array_append(value, json_array_get(words, next++));
    json_object_set_new(fields, json_string_value(field), value);
  }
  return fields;
}

json_t *wp_struct_of_bytes(const char *data, size_t bytes, const wp_file_forms *forms,
                           const wp_file_form **form) {
  if (bytes % sizeof(uint64_t) != 0 || bytes > (WP_MAX_FIELDS + WP_MAX_FIELD_ELEMENTS) * sizeof(uint64_t))
    return NULL;
  json_t *words = json_array();
  for (size_t at = 0; at < bytes; at += sizeof(uint64_t)) {
    uint64_t word = 0;
    memcpy(&word, data + at, sizeof word);
    json_array_append_new(words, json_integer((json_int_t)le64toh(word)));
  }
  json_t *fields = wp_struct_of_words(words, forms, form);
  json_decref(words);
  return fields;
}

void wp_error_append_structs(wp_error *error, const wp_file_forms *forms, size_t unit) {
  wp_error_append(error, ", and the structs are:");
  for (int i = 0; i < forms->count; i++) {
    const wp_file_form *form = &forms->forms[i];
    wp_error_append(error, "%s %s %zu", i ? "," : "", form->strategy,
                    words_in(form) * sizeof(int64_t) / unit);
  }
}

int64_t wp_word_of_text(const char *text, char **end) {
  const bool is_negative = text[strspn(text, " \t")] == '-';
  return is_negative ? strtoll(text, end, 10) : (int64_t)strtoull(text, end, 10);
}

// Reads up to `end`, before which there must be nothing else.
static json_t *read_words(const char *text, const char *end) {
  text += strspn(text, SEPARATORS);
  json_t *words = text < end ? json_array() : NULL;
  while (text < end) {
    char *next = NULL;
    errno = 0;
    const int64_t word = wp_word_of_text(text, &next);
    if (errno || next == text || !strchr(SEPARATORS, *next)) {
      json_decref(words);
      return NULL;
    }
    json_array_append_new(words, json_integer(word));
    text = next + strspn(next, SEPARATORS);
  }
  return words;
}

json_t *wp_words_of_text(const char *text) { return read_words(text, text + strlen(text)); }

json_t *wp_words_of_report(const char *line) {
  const char *title = strstr(line, "tiling data in int64");
  const char *open = title ? strchr(title, '[') : NULL;
  const char *close = open ? strchr(open, ']') : NULL;
  return close ? read_words(open, close) : NULL;
}
