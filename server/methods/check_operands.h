// `check_operands`: a user's vector instruction against the operand rules.
#pragma once

#include "server/methods/handler.h"

wp_handler wp_method_check_operands;
