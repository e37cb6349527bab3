// Ordinary operator calls, of many sorts and sizes, from which jobs worth measuring are chosen.
#pragma once

#include "emulator/base/job.h"

// `device` gives only the chip, its cores and the revision. The job is always the same for one number, and
// need not be valid.
wp_job wp_candidate_job(const wp_job *device, int number);
