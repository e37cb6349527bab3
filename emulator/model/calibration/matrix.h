// Symmetric matrices with a row for each constant.
#pragma once

#include "emulator/model/calibration/prior.h"

typedef struct {
  wp_point rows[WP_CONSTANT_COUNT];
} wp_matrix;

double wp_dot(const wp_point *a, const wp_point *b);
wp_point wp_matrix_times(const wp_matrix *matrix, const wp_point *point);

// Adds `weight` times the outer product of `point` with itself.
void wp_matrix_add_square(wp_matrix *matrix, const wp_point *point, double weight);

// Makes the constant's row and column those of the identity.
void wp_matrix_isolate(wp_matrix *matrix, wp_constant constant);

// Replaces a positive definite matrix by its Cholesky factor, which wp_matrix_solve takes.
void wp_matrix_factor(wp_matrix *matrix);
wp_point wp_matrix_solve(const wp_matrix *factor, wp_point right);
