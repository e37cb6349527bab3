#include "clients/cli/options/flag.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "clients/c/workload/job_edit.h"
#include "emulator/base/command_line.h"

static const wp_flag job_flag_by_kind[] = {
    [WP_KEY_LABEL] = {.kind = WP_FLAG_TEXT, .placeholder = "TEXT"},
    [WP_KEY_WORD] = {.kind = WP_FLAG_TEXT, .placeholder = "NAME"},
    [WP_KEY_INTEGER] = {.kind = WP_FLAG_INTEGER, .placeholder = "N"},
    [WP_KEY_REAL] = {.kind = WP_FLAG_REAL, .placeholder = "X"},
    [WP_KEY_FLAG] = {.kind = WP_FLAG_BOOLEAN},
    [WP_KEY_LISTS] = {.kind = WP_FLAG_SHAPES, .placeholder = "N,...:N,..."},
    [WP_KEY_LIST] = {.kind = WP_FLAG_INTEGERS, .placeholder = "N,..."},
    [WP_KEY_CODE] = {.kind = WP_FLAG_TEXT, .placeholder = "FILE"},
    [WP_KEY_RANGES] = {.kind = WP_FLAG_MAP, .placeholder = "JSON"},
    [WP_KEY_MAP] = {.kind = WP_FLAG_MAP, .placeholder = "KEY=VALUE"},
};

wp_flag wp_flag_of_key(const wp_job_key *key) {
  wp_flag flag = job_flag_by_kind[key->kind];
  flag.name = key->name;
  flag.help = key->help;
  flag.keys = key->keys;
  return flag;
}

static json_t *parse_number(const char *text, char **end, bool real) {
  errno = 0;
  json_t *number = real ? json_real(strtod(text, end)) : json_integer(strtoll(text, end, 10));
  if (errno == 0 && *end != text) return number;
  json_decref(number);
  return NULL;
}

// Also takes a list as Python prints it: "(3, 3, 1)" or "[3, 3, 1]".
static json_t *parse_list(const char *text, bool real) {
  const char *closing = "";
  if (*text == '[') closing = "]";
  if (*text == '(') closing = ")";
  text += strlen(closing);
  json_t *list = json_array();
  char *end = NULL;
  while (json_array_append_new(list, parse_number(text, &end, real)) == 0) {
    text = end + strspn(end, " ");
    if (strcmp(text, closing) == 0) return list;
    if (*text != ',') break;
    text++;
    if (*closing && strcmp(text, closing) == 0) return list;  // as in "(3,)"
  }
  json_decref(list);
  return NULL;
}

static json_t *parse_integers(const char *text) {
  json_t *list = parse_list(text, false);
  if (json_array_size(list) != 1) return list;
  json_t *only = json_incref(json_array_get(list, 0));
  json_decref(list);
  return only;
}

static json_t *parse_integer(const char *text) {
  json_t *value = parse_integers(text);
  if (json_is_integer(value)) return value;
  json_decref(value);
  return NULL;
}

json_t *wp_parse_shape(const char *text) {
  static const char *const scalars[] = {"", "()", "[]"};
  return wp_name_find(WP_NAMES(scalars), text) >= 0 ? json_array() : parse_list(text, false);
}

static json_t *parse_shapes(const char *text) {
  json_t *shapes = json_loads(text, 0, NULL);
  if (json_is_array(json_array_get(shapes, 0))) return shapes;
  json_decref(shapes);
  shapes = wp_split_list(text, ':');
  for (size_t i = 0; i < json_array_size(shapes); i++) {
    if (json_array_set_new(shapes, i, wp_parse_shape(json_string_value(json_array_get(shapes, i)))) == 0)
      continue;
    json_decref(shapes);
    return NULL;
  }
  return shapes;
}

bool wp_is_number(const char *text) {
  char *end = NULL;
  strtod(text, &end);
  return end != text && !*end;
}

// JSON has no integer from 2^63 on, so such a one stays text.
static json_t *parse_unsigned(const char *text) {
  char *end = NULL;
  errno = 0;
  unsigned long long value = strtoull(text, &end, 10);
  if (errno != 0 || !isdigit((unsigned char)*text) || *end) return NULL;
  return value > INT64_MAX ? json_string(text) : json_integer((json_int_t)value);
}

static json_t *parse_real(const char *text) {
  char *end = NULL;
  return wp_is_number(text) ? parse_number(text, &end, true) : NULL;
}

static json_t *parse_reals(const char *text) { return parse_list(text, true); }

static json_t *parse_switch(const char *text) { return text ? NULL : json_true(); }

static json_t *parse_bytes(const char *text) { return *text ? json_string_nocheck(text) : NULL; }

static json_t *parse_boolean(const char *text) {
  static const char *const pairs[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
  int found = wp_name_find(WP_NAMES(pairs), text ? text : "true");
  return found < 0 ? NULL : json_boolean(found % 2);
}

static json_t *parse_object(const char *text) { return json_loads(text, JSON_REJECT_DUPLICATES, NULL); }

static const struct {
  json_t *(*parse)(const char *text);
  const char *rule;
  bool is_list;
} kinds[] = {
    [WP_FLAG_SWITCH] = {parse_switch, "given without a value"},
    [WP_FLAG_TEXT] = {json_string, "UTF-8 text"},
    [WP_FLAG_WORD] = {parse_bytes, "at least one character"},
    [WP_FLAG_WORDS] = {parse_bytes, "at least one character", true},
    [WP_FLAG_INPUT] = {parse_bytes, "a file's name"},
    [WP_FLAG_INPUTS] = {parse_bytes, "a file's name", true},
    [WP_FLAG_OUTPUT] = {parse_bytes, "a file's name"},
    [WP_FLAG_OUTPUTS] = {parse_bytes, "a file's name", true},
    [WP_FLAG_INTEGER] = {parse_integer, "a 64-bit integer"},
    [WP_FLAG_UNSIGNED] = {parse_unsigned, "an integer from 0 to 2^64 - 1"},
    [WP_FLAG_INTEGERS] = {parse_integers, "a 64-bit integer, or several with commas between them"},
    [WP_FLAG_SHAPES] = {parse_shapes,
                        "shapes with colons between them, such as 4,5:5, or a JSON list of lists"},
    [WP_FLAG_REAL] = {parse_real, "a finite number"},
    [WP_FLAG_REALS] = {parse_reals, "finite numbers with commas between them"},
    [WP_FLAG_BOOLEAN] = {parse_boolean, "true or false"},
    [WP_FLAG_MAP] = {parse_object, "KEY=VALUE or a JSON object"},
};

wp_flag_spelling wp_flag_spell(const char *name) {
  wp_flag_spelling spelling = {0};
  for (size_t i = 0; name[i] && i + 1 < sizeof spelling.text; i++) {
    spelling.text[i] = (char)(name[i] == '_' ? '-' : name[i]);
  }
  return spelling;
}

static const wp_job_key *find_key(const wp_flag *map, const char *text, wp_error *error) {
  char name[sizeof(wp_flag_spelling)] = {0};
  for (size_t i = 0; text[i] && text[i] != '=' && i + 1 < sizeof name; i++)
    name[i] = (char)(text[i] == '-' ? '_' : text[i]);
  int row = wp_name_find(*map->keys, name);
  if (row >= 0) return wp_key_at(*map->keys, row);
  wp_error_set(error, WP_INVALID_ARGUMENT, "--%s has no key \"%s\"", wp_flag_spell(map->name).text, name);
  const wp_job_key *other = wp_job_map_holding(name);
  const char *nearest = wp_name_nearest(*map->keys, name);
  if (other) {
    wp_error_append(error, "; give it to --%s", other->name);
  } else if (nearest) {
    wp_error_append(error, "; did you mean %s?", nearest);
  } else {
    wp_error_append_names(error, "; it takes", *map->keys);
  }
  return NULL;
}

// "KEY=VALUE" as a map of one entry. A switch's key may stand alone.
static json_t *parse_entry(const wp_flag *map, const char *text, wp_error *error) {
  const wp_job_key *key = find_key(map, text, error);
  if (!key) return NULL;
  wp_flag_kind kind = wp_flag_of_key(key).kind;
  const char *equals = strchr(text, '=');
  const char *implied = kind == WP_FLAG_BOOLEAN ? "true" : "";
  const char *stated = equals ? equals + 1 : implied;
  json_t *value = kinds[kind].parse(stated);
  if (value) return json_pack("{so}", key->name, value);
  wp_error_set(error, WP_INVALID_ARGUMENT, "--%s %s is \"%.64s\"; it must be %s",
               wp_flag_spell(map->name).text, key->name, stated, kinds[kind].rule);
  return NULL;
}

static json_t *parse_value(const wp_flag *flag, const char *text, wp_error *error) {
  if (flag->kind == WP_FLAG_MAP && text[strspn(text, " \t\r\n")] != '{')
    return parse_entry(flag, text, error);
  json_t *value = kinds[flag->kind].parse(text);
  if (!value) {
    wp_error_set(error, WP_INVALID_ARGUMENT, "%s%s is \"%.64s\"; it must be %s", wp_option_dashes(flag->name),
                 wp_flag_spell(flag->name).text, text, kinds[flag->kind].rule);
  }
  return value;
}

bool wp_flag_store(const wp_flag *flag, const char *text, json_t *values, wp_error *error) {
  json_t *value = parse_value(flag, text, error);
  if (!value) return false;
  json_t *earlier = json_object_get(values, flag->name);
  if (earlier && flag->kind == WP_FLAG_MAP) {
    json_object_update_new(earlier, value);
  } else if (earlier && kinds[flag->kind].is_list) {
    json_array_append_new(earlier, value);
  } else {
    json_object_set_new(values, flag->name, kinds[flag->kind].is_list ? json_pack("[o]", value) : value);
  }
  return true;
}
