#include "clients/cli/sweep/identity.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "clients/c/kernel.h"
#include "emulator/base/numbers.h"

// Every release up to this one, so that its files can be resumed.
static const char *const releases[] = {"0.1.0", "0.2.0"};

// The letter keeps an id text in a spreadsheet. Takes the value.
static json_t *identify(char letter, json_t *value) {
  char *text = json_dumps(value, JSON_COMPACT | JSON_SORT_KEYS);
  json_t *id = text ? json_sprintf("%c%016" PRIx64, letter, (uint64_t)XXH64(text, strlen(text), 0)) : NULL;
  free(text);
  json_decref(value);
  return id;
}

json_t *wp_job_id(const wp_workload_job *entry, json_t *seen) {
  json_t *job = json_copy(entry->job);
  if (entry->source) json_object_set(job, "source", entry->source);
  json_object_del(job, "constants");
  json_t *id = identify('j', json_pack("[oO]", job, entry->generator));
  json_int_t count = wp_integer_at(seen, json_string_value(id)) + 1;
  json_object_set_new(seen, json_string_value(id), json_integer(count));
  if (count == 1) return id;
  json_t *numbered = json_sprintf("%s-%" JSON_INTEGER_FORMAT, json_string_value(id), count);
  json_decref(id);
  return numbered;
}

json_t *wp_row_id(const char *job_id, const wp_variant *variant, bool runs, const char *release) {
  json_t *changes = json_copy(variant->changes);
  // What the file holds counts, and not where it lies.
  if (json_object_get(changes, "source")) json_object_set_new(changes, "source", json_true());
  json_object_del(changes, "constants");
  return identify('r',
                  json_pack("[ssob[sb]]", job_id, variant->name, changes, variant->tuned, release, runs));
}

void wp_row_name_constants(json_t *row) {
  json_t *constants = json_object_get(json_object_get(row, "job"), "constants");
  if (json_object_size(constants) == 0) return;
  json_t *digest = identify('c', json_incref(constants));
  json_object_set_new(row, "id", json_sprintf("%s-%s", wp_text_at(row, "id"), json_string_value(digest)));
  json_decref(digest);
}

void wp_row_name_kernel(json_t *row, const warpool_kernel *kernel) {
  json_object_set_new(row, "id", json_sprintf("%s-%016" PRIx64, wp_text_at(row, "id"), kernel->digest));
}

static const char *kernel_part(const json_t *row) { return strchrnul(wp_text_at(row, "id"), '-'); }

bool wp_rows_share_kernel(const json_t *one, const json_t *other) {
  return strcmp(kernel_part(one), kernel_part(other)) == 0;
}

static bool has_id(const json_t *row, const wp_variant *variant, bool runs, const char *release) {
  json_t *id = wp_row_id(wp_text_at(row, "job_id"), variant, runs, release);
  const char *stored = wp_text_at(row, "id");
  size_t length = strcspn(stored, "-");
  bool same = id && length == json_string_length(id) && strncmp(stored, json_string_value(id), length) == 0;
  json_decref(id);
  return same;
}

const char *wp_row_release(const json_t *row, const wp_variant *variant, bool runs, const char *release) {
  if (has_id(row, variant, runs, release)) return release;
  for (int i = 0; i < WP_COUNT(releases); i++) {
    if (has_id(row, variant, runs, releases[i])) return releases[i];
  }
  return NULL;
}

const char *wp_row_release_in_any_mode(const json_t *row, const wp_variant *variant, const char *release) {
  const char *found = wp_row_release(row, variant, true, release);
  return found ? found : wp_row_release(row, variant, false, release);
}
