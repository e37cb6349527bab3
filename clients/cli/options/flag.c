#include "clients/cli/options/flag.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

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
  if (*text == '[' || *text == '(') closing = *text++ == '[' ? "]" : ")";
  json_t *list = json_array();
  char *end = NULL;
  while (json_array_append_new(list, parse_number(text, &end, real)) == 0) {
    text = end + strspn(end, " ");
    bool more = *text == ',';
    if (strcmp(text + (more && *closing), closing) == 0) return list;
    if (!more) break;
    text++;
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

static json_t *parse_reals(const char *text) { return parse_list(text, true); }

static json_t *parse_switch(const char *text) { return text ? NULL : json_true(); }

static json_t *parse_path(const char *text) { return *text ? json_string_nocheck(text) : NULL; }

static const struct {
  json_t *(*parse)(const char *text);
  const char *rule;
} kinds[] = {
    [WP_FLAG_SWITCH] = {parse_switch, "given without a value"},
    [WP_FLAG_TEXT] = {json_string, "UTF-8 text"},
    [WP_FLAG_PATH] = {parse_path, "at least one character"},
    [WP_FLAG_PATHS] = {parse_path, "a file's name"},
    [WP_FLAG_INTEGER] = {parse_integer, "a 64-bit integer"},
    [WP_FLAG_INTEGERS] = {parse_integers, "a 64-bit integer, or several with commas between them"},
    [WP_FLAG_REALS] = {parse_reals, "finite numbers with commas between them"},
};

wp_flag_spelling wp_flag_spell(const char *name) {
  wp_flag_spelling spelling = {0};
  for (size_t i = 0; name[i] && i + 1 < sizeof spelling.text; i++) {
    spelling.text[i] = (char)(name[i] == '_' ? '-' : name[i]);
  }
  return spelling;
}

bool wp_flag_store(const wp_flag *flag, const char *text, json_t *values, wp_error *error) {
  json_t *value = kinds[flag->kind].parse(text);
  if (!value) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "--%s is \"%.64s\"; it must be %s",
                   wp_flag_spell(flag->name).text, text, kinds[flag->kind].rule);
  }
  if (flag->kind != WP_FLAG_PATHS) {
    json_object_set_new(values, flag->name, value);
    return true;
  }
  if (!json_object_get(values, flag->name)) json_object_set_new(values, flag->name, json_array());
  json_array_append_new(json_object_get(values, flag->name), value);
  return true;
}
