// The tiling structs of the split strategies and huge_kernel.
#include "emulator/ops/pool/a2/planning.h"

_Static_assert(sizeof(wp_split_tiling) <= WP_TILING_WORDS * sizeof(int64_t), "the tiling must fit in a plan");

#define FIELD(name, member) WP_FIELD(wp_split_tiling, name, member)
#define COLUMN(name, member) \
  { name, offsetof(wp_split_tiling, table.member), WP_A2_SHARE_ENTRIES }

#define JOB_AND_PLANES                                                                               \
  WP_A2_GEOMETRY(wp_split_tiling, layout.geometry), FIELD("batchesPerCore", layout.planes_per_core), \
      FIELD("leftOverBatches", layout.planes_left)
#define BOX                                                                      \
  WP_DHW_FIELDS(wp_split_tiling, "partD", "partH", "partW", layout.sizes.box), { \
    "minFloat", offsetof(wp_split_tiling, layout.lowest), .type = WP_FIELD_FLOAT \
  }
#define SIZES                                                                                   \
  WP_DHW_FIELDS(wp_split_tiling, "ceilD", "ceilH", "ceilW", layout.beyond),                     \
      FIELD("sizeUb1", layout.sizes.scratch_words), FIELD("sizeUb2", layout.sizes.input_words), \
      FIELD("sizeValues", layout.sizes.value_words)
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

#define CHOICES WP_CHOICES(wp_split_tiling, layout.planes_per_core, table)

const wp_tiling_form wp_no_split_form = {WP_PLACED(no_split), CHOICES};
const wp_tiling_form wp_split_d_form = {WP_PLACED(split_d), CHOICES};
const wp_tiling_form wp_split_h_form = {WP_PLACED(split_h), CHOICES};
const wp_tiling_form wp_split_w_form = {WP_PLACED(split_w), CHOICES};

const wp_log_alias wp_a2_arrays[] = {{"inputShapes"}, {"outShapes"}, {0}};

// Without their arrays, the five structs are alike. This one stands for them all in a log, since huge_kernel
// can run any of their jobs.
const wp_tiling_form wp_huge_form = {WP_PLACED(no_split), CHOICES,
                                     .log = WP_A2_LOG("batchesPerCore", "minFloat", NULL)};
