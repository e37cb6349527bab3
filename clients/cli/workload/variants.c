#include "clients/cli/workload/variants.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "clients/c/workload/constants_file.h"
#include "clients/c/workload/job_edit.h"
#include "clients/c/workload/json_records.h"
#include "emulator/base/job.h"

static bool check_changes(json_t *changes, wp_error *error) {
  if (!wp_job_normalize(changes, error)) return false;
  const char *key;
  json_t *value;
  json_object_foreach(changes, key, value) {
    if (wp_name_find(wp_job_keys, key) < 0)
      return wp_fail(error, WP_INVALID_ARGUMENT, "%s belongs in the job file, not in a variant", key);
  }
  return true;
}

typedef struct {
  wp_session *session;
  const char *path;
  json_t *defined;
} definitions;

static bool add_definitions(void *context, json_t *record, int line, wp_error *error) {
  (void)line;
  const definitions *file = context;
  json_t *defined = file->defined;
  const char *name;
  json_t *changes;
  json_object_foreach(record, name, changes) {
    if (!wp_job_read_constants(&file->session->constants, changes, file->path, error) ||
        !check_changes(changes, error))
      return wp_fail_at(name, 0, error);
    if (json_object_get(defined, name))
      return wp_fail(error, WP_INVALID_ARGUMENT, "the variant \"%.64s\" is defined twice", name);
    json_object_set(defined, name, changes);
  }
  return true;
}

// Its keys are those of KEY=VALUE. The daemon checks them, so that a bad choice costs only its own row.
static bool read_choice(const definitions *file, json_t *choice, json_t *changes, wp_error *error) {
  if (!json_is_object(choice) && !json_is_null(choice))
    return wp_fail(error, WP_INVALID_ARGUMENT, "a choice must be a map of keys, or null for none");
  const char *key;
  json_t *value;
  json_object_foreach(choice, key, value) {
    if (json_is_null(value)) continue;
    json_t *setting = json_object();
    bool ok = wp_job_set(setting, key, value, error);
    json_object_update_recursive(changes, setting);
    json_decref(setting);
    if (!ok) return false;
  }
  const json_t *source = json_object_get(changes, "source");
  if (source && json_string_length(source) == 0)
    return wp_fail(error, WP_INVALID_ARGUMENT, "source must be the name of a kernel's file");
  return wp_job_locate(changes, "source", file->path, error) &&
         wp_job_read_constants(&file->session->constants, changes, file->path, error);
}

static bool add_choices(void *context, json_t *record, int line, wp_error *error) {
  (void)line;
  const definitions *file = context;
  const char *name;
  json_t *given;
  json_object_foreach(record, name, given) {
    if (json_object_get(file->defined, name))
      return wp_fail(error, WP_INVALID_ARGUMENT, "the variant \"%.64s\" is defined twice", name);
    if (!json_is_array(given))
      return wp_fail(error, WP_INVALID_ARGUMENT, "%.64s must be a list with a choice for each job", name);
    json_t *choices = json_array();
    json_object_set_new(file->defined, name, choices);
    for (size_t i = 0; i < json_array_size(given); i++) {
      json_array_append_new(choices, json_object());
      if (read_choice(file, json_array_get(given, i), json_array_get(choices, i), error)) continue;
      wp_error_append(error, "; in %.64s[%zu]", name, i);
      return false;
    }
  }
  return true;
}

static void add_names(json_t *known, const json_t *names, const char *key) {
  for (size_t i = 0; i < json_array_size(names); i++) {
    json_t *entry = json_array_get(names, i);
    json_t *name = json_is_object(entry) ? json_object_get(entry, "name") : entry;
    json_object_set_new(known, json_string_value(name), json_pack("{sO}", key, name));
  }
}

// Name -> changes. "tuned" has none of its own, and is marked by null.
static json_t *known_names(const json_t *info, json_t *defined) {
  json_t *known = json_pack("{s{} s{ss} sn}", "given", "auto", "strategy", "auto", "tuned");
  add_names(known, json_object_get(info, "strategies"), "strategy");
  add_names(known, json_object_get(info, "revisions"), "revision");
  json_object_update(known, defined);
  return known;
}

static bool add_name(wp_variant *variant, const char *term, json_t *known, wp_error *error) {
  json_t *found = json_object_get(known, term);
  const char *name;
  json_t *changes;
  wp_error_set(error, WP_INVALID_ARGUMENT, "\"%.64s\" is no variant; it must be KEY=VALUE or one of:", term);
  json_object_foreach(known, name, changes) {
    if (!found && strcasecmp(name, term) == 0) found = changes;
    wp_error_append(error, " %s", name);
  }
  if (json_is_array(found))
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "%.64s is from --choices, so it must stand alone, as it is written there", term);
  variant->tuned |= json_is_null(found);
  json_t *copy = json_deep_copy(found);
  json_object_update_recursive(variant->changes, copy);
  json_decref(copy);
  return found != NULL;
}

// Only the daemon knows these names, and it would refuse every row.
static bool check_name(const json_t *changes, const char *key, const json_t *known, wp_error *error) {
  const json_t *name = json_object_get(changes, key);
  const json_t *meaning = json_object_get(known, json_string_value(name));
  return !name || json_equal(json_object_get(meaning, key), name) ||
         wp_fail(error, WP_INVALID_ARGUMENT, "%s is \"%.64s\"; `warpool info` lists those that there are",
                 key, json_string_value(name));
}

static bool check_names(const wp_variant *variant, const json_t *info, wp_error *error) {
  json_t *known = known_names(info, NULL);
  bool ok = check_name(variant->changes, "strategy", known, error) &&
            check_name(variant->changes, "revision", known, error);
  json_decref(known);
  return ok || wp_fail_at(variant->name, 0, error);
}

static bool read_definitions(wp_session *session, const char *path, json_t *defined, wp_error *error) {
  if (!wp_records_read(path, add_definitions, &(definitions){session, path, defined}, error)) return false;
  const char *name;
  json_t *changes;
  json_object_foreach(defined, name, changes) {
    if (!wp_job_locate(changes, "source", path, error)) return wp_fail_at(name, 0, error);
  }
  return json_object_size(defined) > 0 ||
         wp_fail(error, WP_INVALID_ARGUMENT, "%.200s holds no variant", path);
}

static bool add_setting(wp_session *session, wp_variant *variant, const char *term, wp_error *error) {
  json_t *setting = wp_parse_setting(term, error);
  if (!setting) return false;
  void *entry = json_object_iter(setting);
  json_t *value = json_array_get(json_object_iter_value(entry), 0);
  bool ok = wp_job_set(variant->changes, json_object_iter_key(entry), value, error) &&
            wp_job_read_constants(&session->constants, variant->changes, NULL, error);
  json_decref(setting);
  return ok;
}

static bool add_variant(wp_session *session, wp_variants *variants, const char *name, json_t *known,
                        wp_error *error) {
  if (variants->count == WP_MAX_VARIANTS)
    return wp_fail(error, WP_INVALID_ARGUMENT, "there are over %d variants", WP_MAX_VARIANTS);
  for (int i = 0; i < variants->count; i++) {
    if (strcmp(variants->items[i].name, name) == 0)
      return wp_fail(error, WP_INVALID_ARGUMENT, "\"%s\" is named twice", name);
  }
  wp_variant *variant = &variants->items[variants->count++];
  *variant = (wp_variant){.changes = json_object()};
  if (snprintf(variant->name, sizeof variant->name, "%s", name) >= (int)sizeof variant->name)
    return wp_fail(error, WP_INVALID_ARGUMENT, "\"%.64s...\" is over %zu bytes", name,
                   sizeof variant->name - 1);
  if (json_is_array(json_object_get(known, name))) {
    variant->choices = json_incref(json_object_get(known, name));
    return true;
  }
  json_t *terms = json_object_get(known, name) ? json_pack("[s]", name) : wp_split_list(name, '+');
  bool ok = true;
  for (size_t i = 0; ok && i < json_array_size(terms); i++) {
    const char *term = json_string_value(json_array_get(terms, i));
    bool is_setting = strchr(term, '=') && !json_object_get(known, term);
    ok = is_setting ? add_setting(session, variant, term, error) : add_name(variant, term, known, error);
  }
  json_decref(terms);
  return ok && check_changes(variant->changes, error) &&
         wp_job_locate(variant->changes, "source", NULL, error);
}

static bool list_chosen(const json_t *flags, json_t *defined, json_t *names, wp_error *error) {
  for (size_t i = 0; i < json_array_size(flags); i++) {
    json_t *items = wp_split_list(json_string_value(json_array_get(flags, i)), ',');
    if (!items) return wp_fail(error, WP_INVALID_ARGUMENT, "--compare must be UTF-8 text");
    json_array_extend(names, items);
    json_decref(items);
  }
  const char *name;
  json_t *changes;
  if (!flags) {
    json_object_foreach(defined, name, changes) json_array_append_new(names, json_string(name));
  }
  if (json_array_size(names) == 0) json_array_append_new(names, json_string("given"));
  return true;
}

bool wp_variants_load(wp_session *session, wp_variants *variants) {
  variants->count = 0;
  json_t *info = wp_session_ask(session, "info", NULL);
  if (!info) return false;
  const char *path = wp_session_text(session, "variants");
  json_t *defined = json_object();
  definitions choices = {session, wp_session_text(session, "choices"), defined};
  json_t *names = json_array();
  wp_error error;
  bool ok = (!path || read_definitions(session, path, defined, &error)) &&
            (!choices.path || wp_records_read(choices.path, add_choices, &choices, &error)) &&
            list_chosen(wp_session_option(session, "compare"), defined, names, &error);
  json_t *known = known_names(info, defined);
  for (size_t i = 0; ok && i < json_array_size(names); i++) {
    ok = add_variant(session, variants, json_string_value(json_array_get(names, i)), known, &error) ||
         wp_fail_at("--compare", 0, &error);
  }
  for (int i = 0; ok && i < variants->count; i++) ok = check_names(&variants->items[i], info, &error);
  json_decref(known);
  json_decref(names);
  json_decref(defined);
  json_decref(info);
  return ok || wp_session_fail(session, &error);
}

void wp_variants_free(wp_variants *variants) {
  for (int i = 0; i < variants->count; i++) {
    json_decref(variants->items[i].changes);
    json_decref(variants->items[i].choices);
  }
  variants->count = 0;
}

wp_variant wp_variant_for_job(const wp_variant *variant, size_t job) {
  wp_variant own = *variant;
  if (variant->choices) own.changes = json_array_get(variant->choices, job);
  return own;
}

json_t *wp_variant_apply(const wp_variant *variant, const json_t *job) {
  json_t *changed = json_deep_copy(job);
  if (variant->tuned || json_object_get(variant->changes, "strategy") ||
      json_object_get(variant->changes, "source")) {
    json_object_del(changed, "strategy");
    json_object_del(changed, "override");
    json_object_del(changed, "source");
  }
  wp_job_update(changed, variant->changes);
  return changed;
}

bool wp_refuses_variant(const json_t *refusal) {
  return strcmp(wp_text_at(refusal, "code"), wp_code_names[WP_ILLEGAL_TILING]) == 0 ||
         json_object_get(refusal, "unavailable");
}

void wp_job_adopt_best(json_t *job, const json_t *tuning) {
  const json_t *best = json_object_get(tuning, "best");
  json_t *override = json_object_get(best, "override");
  wp_copy_fields(job, json_object_get(best, "job"), (const char *[]){"strategy", NULL});
  json_object_del(job, "override");
  if (json_object_size(override) > 0) json_object_set(job, "override", override);
}

json_t *wp_variant_resolve(wp_session *session, const wp_variant *variant, const json_t *job) {
  json_t *changed = wp_variant_apply(variant, job);
  if (!variant->tuned) return changed;
  json_t *tuning = wp_session_ask(session, "tune", changed);
  if (!tuning) {
    json_decref(changed);
    return NULL;
  }
  wp_job_adopt_best(changed, tuning);
  json_decref(tuning);
  return changed;
}
