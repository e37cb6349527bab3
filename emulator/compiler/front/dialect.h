// Turns what Ascend C adds to C++ into calls of the language's headers.
#pragma once

#include "emulator/compiler/front/outline.h"

// Erases the qualifiers, and moves each launch bound into its function's body.
void wp_rewrite_qualifiers(wp_source *source, const wp_outline *outline);

// Makes each `__ubuf__` variable a reference into the UB, and erases the word everywhere. A declaration that
// cannot be one becomes an error for clang to report, so that unused code stays harmless.
void wp_rewrite_ub_variables(wp_source *source, const wp_outline *outline);

// Gives the default tiling type to the functions that use it without registering one.
void wp_spread_default_tiling(wp_source *source, const wp_outline *outline);

// The 16-bit floats are classes here, which makes `c ? h : 0` ambiguous. Given the token of such an error,
// this turns them into floats. False if it is no `?`, or was tried before.
bool wp_widen_conditional(wp_source *source, int question);
