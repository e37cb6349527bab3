#!/bin/sh
# The folders depend one way, in what they include and in what they link to.
# Usage, at the project's root: layers.sh NM LIST, where the file LIST names the emulator's objects.
set -eu

judge() { awk -f tests/emulator/layers.awk; }

# refuses NAME LINE...: the rules themselves catch a wrong dependency, and name it.
refuses() {
  name=$1
  shift
  if report=$(printf '%s\n' "$@" | judge) || [ "${report##* }" != "$name" ]; then
    echo "not refused: $*"
    exit 1
  fi
}

refuses emulator/ops/plan.h 'emulator/device/core.c:#include "emulator/ops/plan.h"'
refuses emulator/host/lanes.h 'emulator/emulator.h:#include "emulator/host/lanes.h"'
refuses emulator/api/isa.h 'server/main.c:#include "emulator/api/isa.h"'
refuses emulator/emulator.h 'emulator/compiler/ir/map.c:#include "emulator/emulator.h"'
refuses emulator/base/job.h 'emulator/unlisted/new.c:#include "emulator/base/job.h"'
refuses ../ops/plan.h 'emulator/device/core.c:#include "../ops/plan.h"'
refuses wp_run 'x.dir/./model/tune.c.o: wp_run U' 'x.dir/runtime/run.c.o: wp_run T 10 8'

# The compiler's include folder is for users' kernels, and the built-in ones' headers use it too.
grep -rH --include='*.[ch]' --exclude='*.asc.h' --exclude-dir=include '^#include "' emulator protocol server clients | judge
tr '\n' '\0' <"$2" | xargs -0 "$1" -AP | judge
