#include "emulator/ops/tiling_form.h"

#include "emulator/base/job.h"

void wp_field_write(wp_placed_field field, const char *key, const int64_t *words, wp_writer *out) {
  if (field.length) {
    wp_write_integers(out, key, words, field.length);
  } else if (field.type == WP_FIELD_FLOAT && words[0] == WP_LOWEST_WORD) {
    out->text(out, key, WP_LOWEST_TEXT);
  } else if (field.type == WP_FIELD_UNSIGNED) {
    out->unsigned_integer(out, key, (uint64_t)words[0]);
  } else {
    out->integer(out, key, words[0]);
  }
}

static void write_derived(const wp_derived_size *size, wp_writer *out) {
  out->begin_map(out, "derived");
  if (size->field) {
    out->begin_map(out, size->field);
    wp_write_names(out, "factors", wp_names_until_null(size->factors, WP_COUNT(size->factors)));
    out->integer(out, "multiple", size->multiple);
    out->integer(out, "element_bytes", size->element_bytes);
    out->end(out);
  }
  out->end(out);
}

static void write_log(const wp_log_form *log, int field_count, wp_writer *out) {
  out->begin_map(out, "log");
  wp_write_names(out, "marks", wp_names_until_null(log->marks, WP_COUNT(log->marks)));
  if (log->unless) out->text(out, "unless", log->unless);
  out->boolean(out, "line_per_field", log->line_per_field);
  if (log->restates) out->boolean(out, "restates", true);
  wp_write_names(out, "qualifiers", wp_names_until_null(log->qualifiers, WP_COUNT(log->qualifiers)));
  out->begin_map(out, "aliases");
  for (const wp_log_alias *alias = log->aliases; alias && alias->name; alias++)
    wp_write_names(out, alias->name, wp_names_until_null(alias->fields, WP_COUNT(alias->fields)));
  out->end(out);
  wp_write_names(out, "unlogged", wp_names_until_null(log->unlogged, field_count));
  write_derived(&log->derived, out);
  out->begin_map(out, "cuts");
  for (const wp_logged_cut *cut = log->cuts; cut < log->cuts + WP_COUNT(log->cuts) && cut->name; cut++)
    wp_write_names(out, cut->name, wp_names_until_null(cut->fields, WP_COUNT(cut->fields)));
  out->end(out);
  if (log->value_bytes) out->text(out, "value_bytes", log->value_bytes);
  if (log->index_bytes) out->text(out, "index_bytes", log->index_bytes);
  out->begin_map(out, "device");
  if (log->cores) out->text(out, "cores", log->cores);
  if (log->ub_bytes) out->text(out, "ub_bytes", log->ub_bytes);
  out->end(out);
  out->end(out);
}

void wp_tiling_form_write(const wp_tiling_form *form, wp_writer *out) {
  wp_write_names(out, "fields", wp_tiling_form_fields(form));
  out->begin_map(out, "lengths");
  for (int number = 0; number < form->field_count; number++) {
    const wp_placed_field field = wp_form_field(form, number);
    if (field.length) out->integer(out, field.name, field.length);
  }
  out->end(out);
  wp_write_names(out, "ones", wp_names_until_null(form->ones, form->field_count));
  write_log(&form->log, form->field_count, out);
}
