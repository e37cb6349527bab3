#include "clients/c/workload/csv_values.h"

#include <ctype.h>
#include <string.h>

#include "clients/c/json.h"
#include "emulator/base/names.h"

enum { MOST_NUMBER_BYTES = 48 };

#define TIMES_SIGN "\xc3\x97"

static const char digits[] = "0123456789";

static json_t *refuse(wp_error *error, const char *rule) {
  wp_error_set(error, WP_INVALID_ARGUMENT, "%s", rule);
  return NULL;
}

static const char *after_sign(const char *text) { return *text == '-' || *text == '+' ? text + 1 : text; }

// As in 1,024 and 12,345,678.5. Returns what follows the groups, or NULL.
static const char *pass_groups(const char *text, char mark) {
  text = after_sign(text);
  const size_t leading = strspn(text, digits);
  if (leading < 1 || leading > 3 || *text == '0' || text[leading] != mark) return NULL;
  for (text += leading; *text == mark; text += 4) {
    if (strspn(text + 1, digits) != 3) return NULL;
  }
  return text;
}

// The mark that may be either a decimal one or one of thousands, as in 1.234; or 0.
static char doubtful_mark(const char *text) {
  const char *mark = strpbrk(text, ".,");
  return (char)(mark && strlen(mark) == 4 && pass_groups(text, *mark) ? *mark : 0);
}

// The last mark, unless it is one of several that group thousands; or 0.
static char last_mark(const char *text) {
  const char *point = strrchr(text, '.'), *comma = strrchr(text, ',');
  const char *last = !comma || (point && point > comma) ? point : comma;
  return (char)(last && strchr(text, *last) == last ? *last : 0);
}

// As 2,0 is, which is both a number and a list.
static bool is_whole_with_comma(const char *text) {
  const char *comma = text + strspn(text, digits);
  return comma > text && strcmp(comma, ",0") == 0;
}

void wp_notation_observe(wp_notation *notation, wp_csv_kind kind, const char *cell) {
  if ((kind == WP_CSV_INTEGER || kind == WP_CSV_REAL) && !doubtful_mark(cell)) {
    notation->decimal_points |= last_mark(cell) == '.';
    notation->decimal_commas |= last_mark(cell) == ',';
  }
  if (kind == WP_CSV_INTEGERS && strchr(cell, ',') && isdigit((unsigned char)*cell))
    notation->bare_lists |= !is_whole_with_comma(cell);
}

// The number's decimal mark: 0 for none, and '?' if nothing tells.
static char decimal_mark(const wp_notation *notation, const char *text, bool is_integer) {
  const char mark = doubtful_mark(text);
  if (!mark) return last_mark(text);
  if (is_integer && strcmp(strchr(text, mark) + 1, "000") != 0) return 0;
  if (notation->decimal_points != notation->decimal_commas) {
    const char files_own = notation->decimal_points ? '.' : ',';
    return (char)(mark == files_own ? mark : 0);
  }
  const char usual = notation->delimiter == ';' ? ',' : '.';
  return (char)(mark == usual ? mark : '?');
}

// Writes the number as JSON does. False if its groups of digits are not thousands.
static bool rewrite_number(const char *text, char decimal, char plain[MOST_NUMBER_BYTES]) {
  const char *end = text;
  for (const char *mark = ".,' "; *mark; mark++) {
    if (*mark != decimal && pass_groups(text, *mark)) end = pass_groups(text, *mark);
  }
  if (*text == '-') *plain++ = '-';
  text = after_sign(text);
  while (*text == '0' && isdigit((unsigned char)text[1])) text++;
  if (decimal && *text == decimal) *plain++ = '0';
  for (; *text; text++) {
    if (text < end && !isdigit((unsigned char)*text)) continue;
    if (*text == '.' && decimal != '.') return false;
    *plain++ = (char)(*text == decimal ? '.' : *text);
  }
  *plain = '\0';
  return true;
}

// Jansson parses it, since strtod would follow the caller's locale.
static json_t *read_number(const wp_notation *notation, const char *text, bool is_integer, wp_error *error) {
  const char decimal = decimal_mark(notation, text, is_integer);
  if (decimal == '?')
    return refuse(error,
                  "has a mark that may be decimal or part thousands; write it with none, or add a decimal");
  char plain[MOST_NUMBER_BYTES];
  const bool fits = strlen(text) + 2 < sizeof plain && rewrite_number(text, decimal, plain);
  json_t *number = fits ? json_loads(plain, JSON_DECODE_ANY, NULL) : NULL;
  if (json_is_integer(number) || (json_is_real(number) && !is_integer)) return number;
  // A spreadsheet rounds what it shows as 1.23E+11.
  if (wp_json_is_whole_real(number) && !strpbrk(plain, "eE")) return number;
  json_decref(number);
  return refuse(error, is_integer ? "must be a whole number, in full" : "must be a number");
}

// Appends the numbers of [text, end), between which stand spaces, a times sign or one of `separators`.
static bool add_numbers(json_t *list, const char *text, const char *end, const char *separators,
                        bool are_integers, wp_error *error) {
  for (text += strspn(text, " "); text < end; text += strspn(text, " ")) {
    char item[MOST_NUMBER_BYTES] = {0};
    for (size_t i = 0; text < end && i + 1 < sizeof item; i++) {
      if (strchr(separators, *text) || *text == ' ' || *text == TIMES_SIGN[0]) break;
      item[i] = *text++;
    }
    const wp_notation notation = {.decimal_commas = strchr(item, ',') != NULL,
                                  .decimal_points = !strchr(item, ',')};
    // Thousands are not parted within a list.
    if ((are_integers && doubtful_mark(item)) ||
        json_array_append_new(list, read_number(&notation, item, are_integers, error)) != 0)
      return false;
    text += strspn(text, " ");
    if (strncmp(text, TIMES_SIGN, strlen(TIMES_SIGN)) == 0) {
      text += strlen(TIMES_SIGN);
    } else if (text < end && strchr(separators, *text)) {
      text++;
    }
  }
  return true;
}

static json_t *read_list(const char *text, const char *end, bool are_integers, wp_error *error) {
  const bool has_semicolon = memchr(text, ';', (size_t)(end - text)) != NULL;
  json_t *list = json_array();
  if (add_numbers(list, text, end, has_semicolon ? ";" : ",xX*", are_integers, error)) return list;
  json_decref(list);
  return refuse(error, are_integers ? "must be whole numbers, such as 3, [3, 3] or 3x3"
                                    : "must be numbers, such as [-1, 1]");
}

static const char *closing_bracket(const char *text) { return strchr(text, *text == '[' ? ']' : ')'); }

static json_t *read_numbers(const wp_notation *notation, const char *text, bool are_integers,
                            wp_error *error) {
  const char *end = text + strlen(text);
  if (*text == '[' || *text == '(') {
    if (!closing_bracket(text))
      return refuse(error, "lacks its closing bracket; a list with the file's delimiter in it needs quotes");
    if (closing_bracket(text) == end - 1) return read_list(text + 1, end - 1, are_integers, error);
  }
  const bool has_decimal_commas = notation->delimiter == ';' || notation->decimal_commas;
  if (are_integers && has_decimal_commas && is_whole_with_comma(text) && !notation->bare_lists) {
    if (strcmp(text, "0,0") == 0) return json_integer(0);
    return refuse(error, "may be one number or two; write it without a comma, or in brackets");
  }
  json_t *list = read_list(text, end, are_integers, error);
  if (json_array_size(list) != 1) return list;
  json_t *only = json_incref(json_array_get(list, 0));
  json_decref(list);
  return only;
}

// Each innermost pair of brackets holds a shape.
static bool add_bracketed_shapes(json_t *shapes, const char *text, wp_error *error) {
  int depth = 0;
  for (; *text && depth >= 0 && strchr("[(]),;: ", *text); text++) {
    const bool opens = *text == '[' || *text == '(';
    const char *next = opens ? strpbrk(text + 1, "[(])") : NULL;
    if (next && (*next == ']' || *next == ')')) {
      if (json_array_append_new(shapes, read_list(text + 1, next, true, error)) != 0) return false;
      text = next;
    } else if (opens) {
      depth++;
    } else if (*text == ']' || *text == ')') {
      depth--;
    }
  }
  return !*text && depth == 0;
}

static bool add_bare_shapes(json_t *shapes, const char *text, wp_error *error) {
  // A comma parts shapes only where something else parts their extents.
  const char *separators = strpbrk(text, "xX*") || strstr(text, TIMES_SIGN) ? ":;," : ":;";
  for (const char *end = NULL; !end || *end; text = end + 1) {
    end = text + strcspn(text, separators);
    if (json_array_append_new(shapes, read_list(text, end, true, error)) != 0) return false;
  }
  return true;
}

static json_t *read_shapes(const char *text, wp_error *error) {
  json_t *shapes = json_array();
  if (strpbrk(text, "[(") ? add_bracketed_shapes(shapes, text, error) : add_bare_shapes(shapes, text, error))
    return shapes;
  json_decref(shapes);
  return refuse(error, "must be shapes, such as [[4, 5], [5]] or 4x5:5");
}

static json_t *read_flag(const char *text, wp_error *error) {
  static const char *const no[] = {"false", "no", "n", "off", "0", "0.0", "0,0", "falsch", "faux", "falso"};
  static const char *const yes[] = {"true", "yes", "y", "on", "1", "1.0", "1,0", "wahr", "vrai", "verdadero"};
  if (wp_name_find(WP_NAMES(no), text) >= 0) return json_false();
  if (wp_name_find(WP_NAMES(yes), text) >= 0) return json_true();
  return refuse(error, "must be true or false");
}

// Other text stays text, as the name of a file of constants must.
static json_t *read_json(const char *text, wp_error *error) {
  if (*text != '{' && *text != '[') return json_string(text);
  json_t *value = json_loads(text, JSON_REJECT_DUPLICATES, NULL);
  return value ? value : refuse(error, "is not valid JSON");
}

json_t *wp_csv_value(const wp_notation *notation, wp_csv_kind kind, const char *cell, wp_error *error) {
  static const char *const blanks[] = {"-", "NA", "N/A", "NaN", "null", "None"};
  if (!*cell || (kind != WP_CSV_TEXT && wp_name_find(WP_NAMES(blanks), cell) >= 0)) return json_null();
  switch (kind) {
    case WP_CSV_INTEGER:
    case WP_CSV_REAL: return read_number(notation, cell, kind == WP_CSV_INTEGER, error);
    case WP_CSV_INTEGERS:
    case WP_CSV_REALS: return read_numbers(notation, cell, kind == WP_CSV_INTEGERS, error);
    case WP_CSV_FLAG: return read_flag(cell, error);
    case WP_CSV_SHAPES: return read_shapes(cell, error);
    case WP_CSV_JSON: return read_json(cell, error);
    default: return json_string(cell);
  }
}
