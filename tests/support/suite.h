#pragma once

#include <check.h>

// Each test file defines this; main.c runs what it adds.
void add_tests(TCase *tests);
