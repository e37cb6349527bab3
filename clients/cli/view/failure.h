#pragma once

#include <jansson.h>
#include <stdio.h>

// Prints an error's message for people; for a device fault, also where it happened.
void wp_print_failure(FILE *out, json_t *failure);
