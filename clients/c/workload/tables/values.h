// From the values that a table asks for to a job's generated inputs.
#pragma once

#include "clients/c/workload/tables/call.h"

// Gives the job the `range` or `fill` nearest to these inputs' values, and notes what differs. A job has one
// for all its inputs. `second` may be NULL. With `divides`, integers must not be 0.
void wp_call_choose_values(wp_table_call *call, const wp_call_operand *first, const wp_call_operand *second,
                           wp_dtype dtype, bool divides);
