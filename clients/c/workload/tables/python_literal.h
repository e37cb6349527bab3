// Python's literals, which fill the cells of a TTK table.
#pragma once

#include <jansson.h>

// Brackets of either kind give a list, even around one value. Words other than None, True and False give
// texts, as do inf, -inf and nan. NULL if the text is no literal.
json_t *wp_python_literal(const char *text);
