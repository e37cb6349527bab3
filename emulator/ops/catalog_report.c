// The catalog as replies, from which clients learn all that they know of an operator.
#include <assert.h>

#include "emulator/ops/catalog.h"

enum { MOST_STRATEGY_NAMES = 64 };

static void write_chips(wp_writer *out) {
  out->begin_list(out, "chips");
  for (int row = 0; row < wp_chips.count; row++) {
    const wp_chip *chip = (const wp_chip *)wp_chips.rows + row;
    out->begin_map(out, NULL);
    out->text(out, "name", chip->name);
    out->integer(out, "cores", chip->cores);
    out->integer(out, "ub_bytes", chip->ub_bytes);
    out->begin_list(out, "units");
    for (int unit = 0; unit < WP_UNIT_COUNT; unit++) {
      if (chip->units & (1U << unit)) out->text(out, NULL, wp_units[unit].name);
    }
    out->end(out);
    out->end(out);
  }
  out->end(out);
}

void wp_operator_write_roles(const wp_operator *op, wp_writer *out) {
  if (!op->takes_gradient) return;
  const char *roles[WP_MAX_INPUTS] = {"gradient"};
  if (op->indices_input) roles[op->indices_input] = "indices";
  wp_write_names(out, "roles", wp_names_until_null(roles, WP_MAX_INPUTS));
}

static void write_operator(const wp_operator *op, wp_writer *out) {
  out->text(out, "name", op->name);
  wp_write_names(out, "inputs", wp_names_until_null(op->inputs, WP_MAX_INPUTS));
  wp_operator_write_roles(op, out);
  wp_write_names(out, "outputs", wp_names_until_null(op->outputs, WP_MAX_OUTPUTS));
  wp_write_names(out, "keys", wp_operator_keys(op));
  out->text(out, "shape_key", op->shape_key ? op->shape_key : "");
  out->boolean(out, "divides", op->divides);
  out->text(out, "summary", op->summary);
}

// Planners share strategies, and each name is listed once.
static void write_strategies(wp_writer *out) {
  const char *listed[MOST_STRATEGY_NAMES];
  wp_names names = {listed, sizeof listed[0], 0};
  out->begin_list(out, "strategies");
  for (int row = 0; wp_operator_at(row); row++) {
    for (const wp_planner *const *planner = wp_operator_at(row)->planners; *planner; planner++) {
      for (const wp_strategy *const *each = (*planner)->strategies; *each; each++) {
        if (wp_name_find(names, (*each)->name) >= 0) continue;
        assert(names.count < MOST_STRATEGY_NAMES);
        listed[names.count++] = (*each)->name;
        out->begin_map(out, NULL);
        out->text(out, "name", (*each)->name);
        out->text(out, "summary", (*each)->summary);
        out->end(out);
      }
    }
  }
  out->end(out);
}

void wp_catalog_write(wp_writer *out) {
  write_chips(out);
  out->begin_list(out, "operators");
  for (int row = 0; wp_operator_at(row); row++) {
    out->begin_map(out, NULL);
    write_operator(wp_operator_at(row), out);
    out->end(out);
  }
  out->end(out);
  wp_write_names(out, "revisions", WP_NAMES(wp_revision_names));
  write_strategies(out);
}

static void write_planner(const wp_planner *planner, wp_writer *out) {
  out->begin_map(out, NULL);
  out->text(out, "revision", wp_revision_names[planner->revision]);
  out->boolean(out, "vendor_modelled", !planner->is_own);
  out->begin_map(out, "rules");
  wp_job_write_keys(&(wp_job){.rules = planner->rules}, wp_rule_keys, out);
  out->end(out);
  out->begin_list(out, "strategies");
  for (const wp_strategy *const *each = planner->strategies; *each; each++) {
    out->begin_map(out, NULL);
    out->text(out, "name", (*each)->name);
    wp_write_names(out, "overrides", wp_names_until_null((*each)->overrides, WP_MAX_OVERRIDES));
    if ((*each)->adopt) {
      out->begin_map(out, "tiling");
      wp_tiling_form_write(wp_strategy_form(*each, planner), out);
      out->end(out);
    }
    out->end(out);
  }
  out->end(out);
  out->end(out);
}

bool wp_description_for(const wp_job *job, wp_description *description, wp_error *error) {
  description->op = wp_operator_for(job, error);
  description->chip = description->op ? wp_chip_for(job, error) : NULL;
  return description->chip && wp_planner_for(description->op, description->chip, "", error);
}

void wp_description_write(const wp_description *description, wp_writer *out) {
  const wp_chip *chip = description->chip;
  write_operator(description->op, out);
  out->text(out, "chip", chip->name);
  wp_constant_ranges_write(chip, out);
  const wp_logged_names *names = &description->op->logged_as;
  if (names->own) {
    out->begin_map(out, "logged_as");
    out->text(out, "own", names->own);
    wp_write_names(out, "others", wp_names_until_null(names->others, WP_COUNT(names->others)));
    out->end(out);
  }
  out->begin_list(out, "planners");
  const wp_planners planners = wp_planners_on(description->op, chip);
  for (int i = 0; i < planners.count; i++) write_planner(planners.of[i], out);
  out->end(out);
}
