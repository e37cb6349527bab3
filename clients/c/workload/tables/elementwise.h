// Calls of the vendor's element-wise operators, as jobs.
#pragma once

#include "clients/c/workload/tables/vocabulary.h"

bool wp_elementwise_call_to_job(wp_table_call *call, const wp_vendor_operator *vendor, wp_error *reason);
