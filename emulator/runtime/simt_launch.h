// What a plan's run needs of a launch, beside wp_simt_start.
#pragma once

#include "emulator/base/task.h"
#include "emulator/model/simt_profile.h"

// Of a checked launch that is done. They last as long as its task.
wp_simt_findings wp_simt_findings_of(const wp_task *task);
