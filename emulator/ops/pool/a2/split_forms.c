// The tiling structs of the split strategies and huge_kernel.
#include "emulator/ops/pool/a2/planning.h"

_Static_assert(sizeof(wp_split_tiling) <= WP_TILING_WORDS * sizeof(int64_t), "the tiling must fit in a plan");

#define FIELD(name, member) \
  { name, offsetof(wp_split_tiling, member) }
#define COLUMN(name, member) \
  { name, offsetof(wp_split_tiling, table.member), WP_A2_SHARE_ENTRIES }

#define JOB_AND_PLANES                                        \
  WP_A2_GEOMETRY(offsetof(wp_split_tiling, layout.geometry)), \
      FIELD("batchesPerCore", layout.planes_per_core), FIELD("leftOverBatches", layout.planes_left)
#define BOX                                                                       \
  FIELD("partD", layout.sizes.box[WP_D]), FIELD("partH", layout.sizes.box[WP_H]), \
      FIELD("partW", layout.sizes.box[WP_W]), {                                   \
    "minFloat", offsetof(wp_split_tiling, layout.lowest), .type = WP_FIELD_FLOAT  \
  }
#define SIZES                                                                            \
  FIELD("ceilD", layout.beyond[WP_D]), FIELD("ceilH", layout.beyond[WP_H]),              \
      FIELD("ceilW", layout.beyond[WP_W]), FIELD("sizeUb1", layout.sizes.scratch_words), \
      FIELD("sizeUb2", layout.sizes.input_words), FIELD("sizeValues", layout.sizes.value_words)
#define TILE_SHARES \
  FIELD("partsPerCore", table.tiles_per_core), FIELD("leftOverParts", table.cores_with_one_more)
#define PLANE_COLUMNS COLUMN("sizeIn", planes), COLUMN("batchStart", first_plane)

static const wp_placed_field no_split[] = {JOB_AND_PLANES, BOX, SIZES};

static const wp_placed_field split_d[] = {
    JOB_AND_PLANES,
    BOX,
    SIZES,
    TILE_SHARES,
    COLUMN("splitPointDIn", first_input[WP_D]),
    COLUMN("splitPointDOut", first_output[WP_D]),
    PLANE_COLUMNS,
};

static const wp_placed_field split_h[] = {
    JOB_AND_PLANES,
    BOX,
    SIZES,
    TILE_SHARES,
    COLUMN("splitPointDIn", first_input[WP_D]),
    COLUMN("splitPointHIn", first_input[WP_H]),
    COLUMN("splitPointDOut", first_output[WP_D]),
    COLUMN("splitPointHOut", first_output[WP_H]),
    PLANE_COLUMNS,
};

static const wp_placed_field split_w[] = {
    JOB_AND_PLANES,
    TILE_SHARES,
    BOX,
    COLUMN("splitPointDIn", first_input[WP_D]),
    COLUMN("splitPointHIn", first_input[WP_H]),
    COLUMN("splitPointWIn", first_input[WP_W]),
    COLUMN("splitPointDOut", first_output[WP_D]),
    COLUMN("splitPointHOut", first_output[WP_H]),
    COLUMN("splitPointWOut", first_output[WP_W]),
    PLANE_COLUMNS,
    SIZES,
};

const wp_tiling_form wp_split_forms[WP_SPLIT_KINDS] = {
    [WP_NO_SPLIT] = {.placed = no_split, .field_count = WP_COUNT(no_split)},
    [WP_SPLIT_D] = {.placed = split_d, .field_count = WP_COUNT(split_d)},
    [WP_SPLIT_H] = {.placed = split_h, .field_count = WP_COUNT(split_h)},
    [WP_SPLIT_W] = {.placed = split_w, .field_count = WP_COUNT(split_w)},
};

const wp_log_alias wp_a2_arrays[] = {{"inputShapes"}, {"outShapes"}, {0}};

// Without their arrays, the five structs are alike. This one stands for them all in a log, since huge_kernel
// can run any of their jobs.
const wp_tiling_form wp_huge_form = {.placed = no_split,
                                     .field_count = WP_COUNT(no_split),
                                     .log = WP_A2_LOG("batchesPerCore", "minFloat", NULL)};
