#include "emulator/ops/catalog.h"

#include "emulator/ops/elementwise/elementwise.h"
#include "emulator/ops/pool/pool.h"

static const char *const elementwise_keys[] = {"shapes", NULL};
static const char *const pool_keys[] = {"shape",    "kernel_size", "stride",      "padding",
                                        "dilation", "ceil_mode",   "data_format", "index_dtype",
                                        "rules",    "tiling",      NULL};

#define ELEMENTWISE(variant) wp_elementwise_validate, wp_elementwise_strategies, pool_keys, variant

static const wp_operator operators[] = {
    {"max_pool3d", "3-D max pooling; gives values and argmax indices", wp_pool3d_validate, wp_pool_strategies,
     elementwise_keys},
    {"max_pool2d", "max_pool3d at depth 1", wp_pool2d_validate, wp_pool_strategies, elementwise_keys},
    {"div", "x1 / x2, broadcast; integers are floored", ELEMENTWISE(WP_DIV)},
    {"select", "cond ? x1 : x2, broadcast", ELEMENTWISE(WP_SELECT_OP)},
    {"add", "x1 + x2, broadcast", ELEMENTWISE(WP_ADD)},
    {"maximum", "the greater of x1 and x2, broadcast", ELEMENTWISE(WP_MAXIMUM)},
};

const wp_names wp_operators = {operators, sizeof operators[0], WP_COUNT(operators)};

const char *const wp_revision_names[WP_REVISION_COUNT] = {
    [WP_REVISION_2026_02] = "2026-02", [WP_REVISION_2026_08] = "2026-08"};

static void write_chips(wp_writer *out) {
  out->begin_list(out, "chips");
  for (int row = 0; row < wp_chips.count; row++) {
    const wp_chip *chip = (const wp_chip *)wp_chips.rows + row;
    out->begin_map(out, NULL);
    out->text(out, "name", chip->name);
    out->integer(out, "cores", chip->cores);
    out->integer(out, "ub_bytes", chip->ub_bytes);
    out->end(out);
  }
  out->end(out);
}

static void write_summary(wp_writer *out, const char *name, const char *summary) {
  out->begin_map(out, NULL);
  out->text(out, "name", name);
  out->text(out, "summary", summary);
  out->end(out);
}

// Operators and revisions share strategies, and each is listed once.
static void write_strategies(wp_writer *out) {
  const char *listed[WP_COUNT(operators) * WP_REVISION_COUNT * WP_MAX_STRATEGIES];
  wp_names names = {listed, sizeof listed[0], 0};
  out->begin_list(out, "strategies");
  for (int pair = 0; pair < WP_COUNT(operators) * WP_REVISION_COUNT; pair++) {
    const wp_operator *op = &operators[pair / WP_REVISION_COUNT];
    for (const wp_strategy *const *each = op->strategies(pair % WP_REVISION_COUNT); *each; each++) {
      if (wp_name_find(names, (*each)->name) >= 0) continue;
      listed[names.count++] = (*each)->name;
      write_summary(out, (*each)->name, (*each)->summary);
    }
  }
  out->end(out);
}

void wp_catalog_write(wp_writer *out) {
  write_chips(out);
  out->begin_list(out, "operators");
  for (int row = 0; row < WP_COUNT(operators); row++)
    write_summary(out, operators[row].name, operators[row].summary);
  out->end(out);
  out->begin_list(out, "revisions");
  for (int row = 0; row < WP_REVISION_COUNT; row++) out->text(out, NULL, wp_revision_names[row]);
  out->end(out);
  write_strategies(out);
}
