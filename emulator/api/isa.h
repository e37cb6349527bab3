// The host instruction sets that vector functions are built for.
#pragma once

#include "emulator/base/error.h"

typedef enum { WP_ISA_PORTABLE, WP_ISA_AVX2, WP_ISA_AVX512, WP_ISA_COUNT } wp_isa;

extern const char *const wp_isa_names[WP_ISA_COUNT];

bool wp_isa_available(wp_isa isa);
wp_isa wp_isa_fastest(void);  // that this host has

// The named one, or the fastest if `name` is NULL.
bool wp_isa_choose(const char *name, wp_isa *isa, wp_error *error);
