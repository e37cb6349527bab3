# Prints each dependency that goes the wrong way, and fails if there is one or if it was shown none at all.
# It reads the lines of `grep -H '#include'`, run at the project's root, and of `nm -AP` on the emulator's objects.

BEGIN {
  # A folder may use those before it. `api` has emulator.h, and only declares.
  count = split("base api host chips device fused ops model runtime", order)
  for (i = 1; i <= count; i++) rank[order[i]] = i
  # These may use themselves and what is listed.
  outside["compiler"] = " base "
  outside["protocol"] = " base "
  outside["server"] = " base emulator.h protocol "
  outside["clients"] = " base compiler protocol "
}

function folder_of(path, parts) {
  split(path, parts, "/")
  return parts[1] == "emulator" ? parts[2] : parts[1]
}

function rank_of(folder) {
  if (folder == "emulator.h") folder = "api"
  return folder in rank ? rank[folder] : 0
}

function allows(user, used) {
  if (user in outside) return index(outside[user], " " used " ") > 0
  return rank_of(used) > 0 && rank_of(used) <= rank_of(user)
}

function judge(file, used, what) {
  if (folder_of(file) == used) return
  judged++
  if (allows(folder_of(file), used)) return
  print file " must not use " used ", but " what
  wrong++
}

# A path that does not start at the root belongs to no folder, and so is refused.
/#include "/ {
  split($0, quoted, "\"")
  judge(substr($0, 1, index($0, ":") - 1), folder_of(quoted[2]), "includes " quoted[2])
  next
}

# CMake keeps an object under TARGET.dir, at its source's path.
/\.dir\// {
  file = $1
  sub(/:$/, "", file)
  sub(/.*\.dir\/(\.\/)?/, "emulator/", file)
  # What the build generates is the operators' bytecode.
  if (file !~ /\/.*\//) sub(/\//, "/ops/", file)
  if ($3 == "U") needs[file, $2] = 1
  else if ($3 ~ /^[BDRT]$/) home[$2] = folder_of(file)
}

END {
  for (need in needs) {
    split(need, pair, SUBSEP)
    if (pair[2] in home) judge(pair[1], home[pair[2]], "links to " pair[2])
  }
  if (!judged) print "no dependency between folders was found"
  exit wrong || !judged
}
