// The element-wise operators, as the catalog lists them.
#include "emulator/ops/elementwise/elementwise.h"

static const char *const keys[] = {"shapes", NULL};

static const wp_planner first = {"3510", WP_REVISION_2026_02, {&wp_broadcast_strategy}};
static const wp_planner later = {"3510", WP_REVISION_2026_08, {&wp_broadcast_strategy}};
static const wp_planner *const planners[] = {&first, &later, NULL};

#define ELEMENTWISE(op)                                                                       \
  .outputs = {"y"}, .keys = keys, .shape_key = "shapes", .validate = wp_elementwise_validate, \
  .planners = planners, .variant = (op)

const wp_operator wp_div_operator = {
    .name = "div",
    .summary = "x1 / x2, broadcast; integers are floored",
    .inputs = {"x1", "x2"},
    .divides = true,
    ELEMENTWISE(WP_DIV),
};

const wp_operator wp_select_operator = {
    .name = "select",
    .summary = "cond ? x1 : x2, broadcast",
    .inputs = {"cond", "x1", "x2"},
    ELEMENTWISE(WP_SELECT_OP),
};

const wp_operator wp_add_operator = {
    .name = "add",
    .summary = "x1 + x2, broadcast",
    .inputs = {"x1", "x2"},
    ELEMENTWISE(WP_ADD),
};

const wp_operator wp_maximum_operator = {
    .name = "maximum",
    .summary = "the greater of x1 and x2, broadcast",
    .inputs = {"x1", "x2"},
    ELEMENTWISE(WP_MAXIMUM),
};
