// Tells the files that get mistaken for tensors.
#pragma once

#include "clients/c/files/contents.h"

// Fails, saying what the file is and what to do, if it is of a known format that holds no plain tensor. Raw
// data can start with any bytes, so where `fits_as_raw` the file's name and its bytes must both say so.
bool wp_check_not_foreign(const char *path, const wp_contents *file, bool fits_as_raw, wp_error *error);

// Whether it gives JSON rather than a tensor. It is still there to be read.
bool wp_standard_input_is_json(void);
