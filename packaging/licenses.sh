#!/bin/sh
# licenses.sh FOLDER: adds to an unpacked wheel the licences of the libraries that auditwheel bundled in it.
set -eu
licenses=$(echo "$1"/*.dist-info)/licenses

for bundled in "$1"/warpool.libs/*; do
  # auditwheel puts a hash in each name.
  library=$(basename "$bundled" | sed -E 's/-[0-9a-f]{8}\././')
  owner=$(dpkg-query --search "*/$library")
  package=${owner%%:*}
  folder=$licenses/${library%%.*}
  install -D -m 644 "/usr/share/doc/$package/copyright" "$folder/copyright"
  # Debian keeps the long texts in one place, and only names them.
  for text in /usr/share/common-licenses/*; do
    if grep -qE "(common-licenses/|^License: )${text##*/}\\.?([^A-Za-z0-9.-]|\$)" "$folder/copyright"; then
      cp "$text" "$folder"
    fi
  done
done
