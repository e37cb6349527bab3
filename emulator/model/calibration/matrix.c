#include "emulator/model/calibration/matrix.h"

#include <math.h>

static double dot_of_first(const wp_point *a, const wp_point *b, int count) {
  double sum = 0;
  for (int i = 0; i < count; i++) sum += a->of[i] * b->of[i];
  return sum;
}

double wp_dot(const wp_point *a, const wp_point *b) { return dot_of_first(a, b, WP_CONSTANT_COUNT); }

wp_point wp_matrix_times(const wp_matrix *matrix, const wp_point *point) {
  wp_point product;
  for (int i = 0; i < WP_CONSTANT_COUNT; i++) product.of[i] = wp_dot(&matrix->rows[i], point);
  return product;
}

void wp_matrix_add_square(wp_matrix *matrix, const wp_point *point, double weight) {
  for (int i = 0; i < WP_CONSTANT_COUNT; i++) {
    const double factor = weight * point->of[i];
    for (int j = 0; factor != 0 && j < WP_CONSTANT_COUNT; j++) matrix->rows[i].of[j] += factor * point->of[j];
  }
}

void wp_matrix_isolate(wp_matrix *matrix, wp_constant constant) {
  for (int i = 0; i < WP_CONSTANT_COUNT; i++) matrix->rows[i].of[constant] = matrix->rows[constant].of[i] = 0;
  matrix->rows[constant].of[constant] = 1;
}

void wp_matrix_factor(wp_matrix *matrix) {
  wp_point *rows = matrix->rows;
  for (int i = 0; i < WP_CONSTANT_COUNT; i++) {
    for (int j = 0; j <= i; j++) {
      const double rest = rows[i].of[j] - dot_of_first(&rows[i], &rows[j], j);
      rows[i].of[j] = j < i ? rest / rows[j].of[j] : sqrt(rest);
    }
  }
}

wp_point wp_matrix_solve(const wp_matrix *factor, wp_point right) {
  const wp_point *rows = factor->rows;
  for (int i = 0; i < WP_CONSTANT_COUNT; i++)
    right.of[i] = (right.of[i] - dot_of_first(&rows[i], &right, i)) / rows[i].of[i];
  for (int i = WP_CONSTANT_COUNT - 1; i >= 0; i--) {
    right.of[i] /= rows[i].of[i];
    for (int j = 0; j < i; j++) right.of[j] -= rows[i].of[j] * right.of[i];
  }
  return right;
}
