// What `warpool calibrate` prints and saves, of a fit or of suggested jobs.
#pragma once

#include <jansson.h>
#include <stdio.h>

void wp_print_calibration(FILE *out, json_t *result);

// The file of constants, or of jobs.
void wp_print_calibration_file(FILE *out, const json_t *result);
