// The view of `warpool launch`.

const LINE_COUNTERS = {
  warp_instructions: 'Instructions', warp_divergent_instructions: 'Divergent', warp_sectors: 'Sectors',
  warp_bank_conflicts: 'Bank conflicts', scalar_instructions: 'Scalar',
};

// The sum by which the daemon ranks lines.
const heatOf = line => line.warp_instructions + line.warp_sectors + line.warp_bank_conflicts + line.scalar_instructions;

function linesSection(lines) {
  const keys = Object.keys(LINE_COUNTERS).filter(key => lines.some(line => line[key] > 0));
  const total = lines.reduce((sum, line) => sum + heatOf(line), 0);
  const row = line => [
    html('span', {title: line.file}, `${line.file.split('/').pop()}:${line.line}`),
    html('code', {}, line.source),
    [`${(100 * heatOf(line) / total).toFixed(1)}%`, track(heatOf(line), heatOf(lines[0]), 5)],
    ...keys.map(key => formatNumber(line[key])),
  ];
  return section('Hottest lines', 'Counted by warp. A share is of instructions, sectors and bank conflicts together.',
    html('div', {class: 'lines'},
      table(['Line', 'Source', 'Share', ...keys.map(key => LINE_COUNTERS[key])], lines.map(row))));
}

// Without the trailing ones, unless it is the first.
const formatExtents = extents => extents.slice(0, Math.max(extents.findLastIndex(n => n > 1) + 1, 1)).join(' × ');

function drawLaunch({launch, profile}) {
  const {estimate, ub_map = [], lines = []} = profile;
  const ub_bytes = ubBytesUsed(ub_map);
  return [
    html('h1', {}, `Launch of ${launch.entry}`),
    html('p', {}, 'Every check passed.'),
    figures([
      estimateFigure(estimate),
      ['Blocks', formatExtents(launch.grid), launch.block ? `of ${formatExtents(launch.block)} threads` : 'mixed form'],
      ['Busy cores', busyCores({...profile, plan: launch}), launch.chip],
    ]),
    linesSection(lines),
    coreTimeSection(profile),
    columns(
      html('div', {}, timeSection(estimate), ubSection(ub_map, ub_bytes, `the ${formatNumber(ub_bytes)} bytes that a block uses`)),
      countersSection(profile)),
  ];
}
