#include "clients/cli/sweep/csv_cell.h"

#include <csv.h>
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "emulator/base/names.h"

enum { GROUP_DIGITS = 3 };

static size_t count_digits(const char *text) { return strspn(text, "0123456789"); }

// The length of a separator that has three digits after it, or 0.
static size_t group_separator(const char *text, char decimal_mark) {
  static const char *const separators[] = {",", ".", " ", "'", "\u00a0", "\u202f", "\u2019"};
  for (int i = 0; i < WP_COUNT(separators) && *text != decimal_mark; i++) {
    size_t length = strlen(separators[i]);
    if (strncmp(text, separators[i], length) == 0 && count_digits(text + length) == GROUP_DIGITS)
      return length;
  }
  return 0;
}

typedef struct {
  double value;  // NAN for no number
  bool has_groups, has_fraction;
} number;

static number read_number(const char *text, char decimal_mark) {
  char plain[64];
  number found = {NAN};
  if (strlen(text) >= sizeof plain) return found;
  size_t length = count_digits(text);
  memcpy(plain, text, length);
  bool may_group = length >= 1 && length <= GROUP_DIGITS && *text != '0';
  text += length;
  while (may_group) {
    const size_t gap = group_separator(text, decimal_mark);
    if (gap == 0) break;
    memcpy(plain + length, text + gap, GROUP_DIGITS);
    length += GROUP_DIGITS;
    text += gap + GROUP_DIGITS;
    found.has_groups = true;
  }
  found.has_fraction = *text == decimal_mark;
  if (found.has_fraction) {
    plain[length++] = '.';
    text++;
  }
  if (text[strspn(text, "0123456789eE+-")] || (length == 0 && !count_digits(text))) return found;
  memcpy(plain + length, text, strlen(text) + 1);
  char *end = NULL;
  double value = strtod(plain, &end);
  if (!*end && isfinite(value)) found.value = value;
  return found;
}

char wp_csv_cell_decimal_mark(const char *text) {
  number by_point = read_number(text, '.');
  number by_comma = read_number(text, ',');
  if (isnan(by_comma.value) && !isnan(by_point.value) && by_point.has_fraction) return '.';
  return isnan(by_point.value) && !isnan(by_comma.value) && by_comma.has_fraction ? ',' : 0;
}

// A spreadsheet that expects decimal commas takes 2.4563272727272727 for a whole number. It saves that in
// groups of digits, with a capital exponent, or in full.
static bool lost_its_decimal_point(const char *text, number found) {
  return (found.has_groups && !found.has_fraction) ||
         (found.value >= 1e13 && (strchr(text, 'E') || !strpbrk(text, ".,e")));
}

static bool read_time(const char *text, const wp_row_field *field, char file_mark, json_t **value,
                      wp_error *error) {
  number by_point = read_number(text, '.');
  number by_comma = read_number(text, ',');
  if (isnan(by_point.value) && isnan(by_comma.value)) return true;
  bool in_doubt = !isnan(by_point.value) && !isnan(by_comma.value) && by_point.value != by_comma.value;
  if (in_doubt && !(file_mark && strchr(text, file_mark))) {
    return wp_fail(
        error, WP_INVALID_ARGUMENT,
        "%s is %s, where the mark may stand for decimals or for thousands; write it as %g0 or %.0f",
        field->name, text, fmin(by_point.value, by_comma.value), fmax(by_point.value, by_comma.value));
  }
  number found = isnan(by_point.value) || (in_doubt && file_mark == ',') ? by_comma : by_point;
  if (lost_its_decimal_point(text, found)) {
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "%s is %s, which seems to have lost its decimal point; import the original with \".\" as "
                   "the decimal mark",
                   field->name, text);
  }
  *value = json_real(found.value);
  return true;
}

static json_t *read_count(const char *text) {
  double value = read_number(text, wp_csv_cell_decimal_mark(text) == ',' ? ',' : '.').value;
  return value == floor(value) && value < 0x1p53 ? json_integer((json_int_t)value) : NULL;
}

// Spreadsheets save these in their user's language.
static json_t *read_truth(const char *text) {
  static const char *const truths[] = {"true",       "1",    "yes",  "wahr",   "vrai",  "verdadero",
                                       "verdadeiro", "vero", "waar", "prawda", "ИСТИНА"};
  static const char *const falsehoods[] = {"false", "0",      "no",    "falsch", "faux",
                                           "falso", "onwaar", "FAŁSZ", "ЛОЖЬ"};
  if (wp_name_find(WP_NAMES(truths), text) >= 0) return json_true();
  return wp_name_find(WP_NAMES(falsehoods), text) >= 0 ? json_false() : NULL;
}

// What data frames and people put for no value. "none" is a strategy and a bound.
static bool is_blank(const char *text, const wp_row_field *field) {
  static const char *const blanks[] = {"NA", "N/A", "#N/A", "NaN", "null", "-"};
  if (!*text) return true;
  if (field->kind == WP_FIELD_TEXT && !field->map) return false;  // a variant may have any name
  return wp_name_find(WP_NAMES(blanks), text) >= 0 ||
         (field->kind != WP_FIELD_WORD && strcmp(text, "None") == 0);
}

static bool read_value(char *text, const wp_row_field *field, char decimal_mark, json_t **value,
                       wp_error *error) {
  switch (field->kind) {
    case WP_FIELD_TEXT: return true;
    case WP_FIELD_COUNT: *value = read_count(text); return true;
    case WP_FIELD_TIME: return read_time(text, field, decimal_mark, value, error);
    case WP_FIELD_TRUTH: *value = read_truth(text); return true;
    case WP_FIELD_DIGESTS:
    case WP_FIELD_MAP: *value = json_loads(text, 0, NULL); return true;
    default:
      for (; *text; text++) *text = (char)tolower((unsigned char)*text);
      return true;
  }
}

static char *trim(char *text) {
  size_t length = strlen(text);
  while (length > 0 && isspace((unsigned char)text[length - 1])) text[--length] = '\0';
  return text + strspn(text, " \t");
}

static bool set_field(char *text, const wp_row_field *field, char decimal_mark, json_t *row,
                      wp_error *error) {
  json_t *value = NULL;
  if (!read_value(text, field, decimal_mark, &value, error)) return false;
  if (!value) value = json_string(text);
  if (!value)
    return wp_fail(error, WP_INVALID_ARGUMENT, "%s is not UTF-8; save the file as \"CSV UTF-8\"",
                   field->name);
  wp_row_set(row, field, value);
  return true;
}

bool wp_csv_cell_read(const json_t *cell, const wp_row_field *field, char decimal_mark, json_t *row,
                      wp_error *error) {
  if (strlen(json_string_value(cell)) != json_string_length(cell))
    return wp_fail(error, WP_INVALID_ARGUMENT, "%s holds a NUL byte", field->name);
  char *copy = strdup(json_string_value(cell));
  if (!copy) return wp_fail(error, WP_TOO_LARGE, "no memory for %s", field->name);
  char *text = trim(copy);
  if (*text == '\'') text++;
  bool ok = is_blank(text, field) || set_field(text, field, decimal_mark, row, error);
  free(copy);
  return ok;
}

void wp_csv_cell_write(FILE *out, const json_t *value, char decimal_mark, bool always_quoted) {
  const char *own = json_string_value(value);
  char *text = NULL;
  if (own) {
    // An apostrophe keeps a spreadsheet from taking text for a formula, a number or a date.
    bool guarded = *own && isascii(*own) && !isalpha((unsigned char)*own);
    if (asprintf(&text, "%s%s", guarded ? "'" : "", own) < 0) return;
  } else {
    text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
    if (!text) return;
  }
  char *point = json_is_real(value) ? strchr(text, '.') : NULL;
  if (point && decimal_mark) *point = decimal_mark;
  if (always_quoted || strpbrk(text, ",;\t|\"\r\n")) {
    csv_fwrite(out, text, strlen(text));
  } else {
    fputs(text, out);
  }
  free(text);
}
