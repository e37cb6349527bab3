// The vector instructions of each operator and type.
#include "emulator/device/vector/instructions.h"
#include "emulator/ops/elementwise/elementwise.h"

static void add(wp_vmask mask, wp_vreg *result, const wp_vreg in[WP_MAX_INPUTS]) {
  wp_vadd(mask, result, &in[0], &in[1]);
}

static void maximum(wp_vmask mask, wp_vreg *result, const wp_vreg in[WP_MAX_INPUTS]) {
  wp_vmax(mask, result, &in[0], &in[1]);
}

static void choose(wp_vmask mask, wp_vreg *result, const wp_vreg in[WP_MAX_INPUTS]) {
  const wp_vmask conditions = wp_vmask_as(mask, WP_INT8);
  wp_vflags holds, spread;
  wp_vcompare_scalar(conditions, &holds, &in[0], WP_V_NOT_EQUAL, 0);
  wp_vselect(mask, result, wp_vflags_widen(mask, &spread, conditions, &holds), &in[1], &in[2]);
}

static void divide(wp_vmask mask, wp_vreg *result, const wp_vreg in[WP_MAX_INPUTS]) {
  wp_vdivide(mask, result, &in[0], &in[1]);
}

// `divisor` has the wider type already.
static void divide_widened(wp_vmask mask, wp_dtype wider, wp_vreg *result, const wp_vreg *dividend,
                           const wp_vreg *divisor) {
  const wp_vmask wide = wp_vmask_as(mask, wider);
  wp_vreg quotient;
  wp_vcast(wide, &quotient, mask.type, dividend, 0);
  wp_vdivide(wide, &quotient, &quotient, divisor);
  wp_vcast(mask, result, wider, &quotient, 0);
}

static void divide_by_float(wp_vmask mask, wp_vreg *result, const wp_vreg in[WP_MAX_INPUTS]) {
  divide_widened(mask, WP_FLOAT32, result, &in[0], &in[1]);
}

static void divide_narrow(wp_vmask mask, wp_vreg *result, const wp_vreg in[WP_MAX_INPUTS]) {
  const wp_dtype wider = mask.type == WP_UINT8 ? WP_INT16 : WP_FLOAT32;
  wp_vreg divisor;
  wp_vcast(wp_vmask_as(mask, wider), &divisor, mask.type, &in[1], 0);
  divide_widened(mask, wider, result, &in[0], &divisor);
}

// The truncated quotient, less one where there is a remainder and the signs differ.
static void divide_flooring(wp_vmask mask, wp_vreg *result, const wp_vreg in[WP_MAX_INPUTS]) {
  wp_vreg quotient, remainder, constant, signs[2];
  wp_vflags has_remainder, signs_differ, is_too_high;
  wp_vdivide(mask, &quotient, &in[0], &in[1]);
  wp_vmultiply(mask, &remainder, &in[1], &quotient);
  wp_vsubtract(mask, &remainder, &in[0], &remainder);
  wp_vfill(mask, &constant, 0);
  wp_vcompare(mask, &has_remainder, &remainder, WP_V_NOT_EQUAL, &constant);
  wp_vfill(mask, &constant, INT64_C(1) << (8 * mask.bytes - 1));
  wp_vand(mask, &signs[0], &in[0], &constant);
  wp_vand(mask, &signs[1], &in[1], &constant);
  wp_vcompare(mask, &signs_differ, &signs[0], WP_V_NOT_EQUAL, &signs[1]);
  wp_vflags_and(mask, &is_too_high, &has_remainder, &signs_differ);
  wp_vfill(mask, &constant, 1);
  wp_vsubtract(mask, result, &quotient, &constant);
  wp_vselect(mask, result, &is_too_high, result, &quotient);
}

// The chip narrows to int8 by way of float16.
static void divide_int8(wp_vmask mask, wp_vreg *result, const wp_vreg in[WP_MAX_INPUTS]) {
  const wp_vmask wide = wp_vmask_as(mask, WP_INT16);
  wp_vreg widened[WP_MAX_INPUTS], quotient, halves;
  wp_vcast(wide, &widened[0], WP_INT8, &in[0], 0);
  wp_vcast(wide, &widened[1], WP_INT8, &in[1], 0);
  divide_flooring(wide, &quotient, widened);
  wp_vcast(wp_vmask_as(mask, WP_FLOAT16), &halves, WP_INT16, &quotient, 0);
  wp_vcast(mask, result, WP_FLOAT16, &halves, 0);
}

// clang-format off
//                                        live buffers, widest bytes, compares
static const wp_recipe sum =              {6,  0, false, add};
static const wp_recipe greater =          {6,  0, false, maximum};
static const wp_recipe choice =           {9,  0, true,  choose};
static const wp_recipe plain_quotient =   {6,  0, false, divide};
static const wp_recipe half_quotient =    {9,  4, false, divide_narrow};
static const wp_recipe half_by_float =    {9,  4, false, divide_by_float};
static const wp_recipe uint8_quotient =   {9,  2, false, divide_narrow};
static const wp_recipe int8_quotient =    {12, 2, true,  divide_int8};
static const wp_recipe int32_quotient =   {11, 0, true,  divide_flooring};

#define FOR_FLOATS_AND_SIGNED(recipe) \
  [WP_FLOAT32] = &(recipe), [WP_FLOAT16] = &(recipe), [WP_BFLOAT16] = &(recipe), [WP_INT8] = &(recipe), \
  [WP_INT32] = &(recipe), [WP_INT64] = &(recipe)

static const wp_recipe *const recipes[WP_ELEMENTWISE_OPS][WP_DTYPE_COUNT] = {
  [WP_DIV] = {[WP_FLOAT32] = &plain_quotient, [WP_FLOAT16] = &half_quotient, [WP_BFLOAT16] = &half_quotient,
              [WP_INT8] = &int8_quotient, [WP_UINT8] = &uint8_quotient, [WP_INT32] = &int32_quotient,
              [WP_COMPLEX32] = &plain_quotient, [WP_COMPLEX64] = &plain_quotient},
  [WP_ADD] = {FOR_FLOATS_AND_SIGNED(sum)},
  [WP_MAXIMUM] = {FOR_FLOATS_AND_SIGNED(greater)},
  [WP_SELECT_OP] = {FOR_FLOATS_AND_SIGNED(choice), [WP_UINT8] = &choice},
  [WP_DIV_BY_FLOAT32] = {[WP_FLOAT16] = &half_by_float, [WP_BFLOAT16] = &half_by_float},
};
// clang-format on

const wp_recipe *wp_recipe_for(wp_elementwise_op op, wp_dtype dtype) { return recipes[op][dtype]; }
