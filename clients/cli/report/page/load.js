// The view of `warpool load`.

const PERCENTILES = {p50: 'p50', p90: 'p90', p99: 'p99', p999: 'p99.9', max: 'max'};
const LATENCY_PARTS = {latency_us: 'total', queue_us: 'queue', run_us: 'run'};

function errorsCell({errors}) {
  const text = Object.entries(errors ?? {}).map(([code, count]) => `${formatNumber(count)} ${code}`).join(', ');
  return text ? html('span', {class: 'bad'}, text) : 'none';
}

function percentileSection(runs) {
  const valueOf = (run, key) => run.latency_us?.[key] ?? 0;
  const bars = Object.entries(PERCENTILES).flatMap(([key, label]) =>
    runs.map((run, series) => ({label: `${label} ${run.variant}`, value: valueOf(run, key), series: series + 1})));
  return section('Latency percentiles', 'Measured on the host.', barChart(bars, formatTime));
}

function breakdownSection(runs) {
  const rows = runs.flatMap(run => Object.entries(LATENCY_PARTS).map(([part, label]) =>
    [`${run.variant}: ${label}`, ...Object.keys(PERCENTILES).map(key => formatTime(run[part]?.[key]))]));
  return section('Queue and run time', 'Measured on the host.', table(['', ...Object.values(PERCENTILES)], rows));
}

function curveSection(runs) {
  const pointOf = step => ({x: step.planned_rate, y: step.latency_us?.p99, missed: step.passed === false});
  const lines = runs.map((run, series) => ({
    name: run.variant,
    series: series + 1,
    points: (run.steps ?? []).map(pointOf).filter(point => point.x > 0 && point.y > 0).sort((a, b) => a.x - b.x),
  })).filter(line => line.points.length);
  return lines.length > 0 && section('p99 latency against rate',
    'Measured on the host. Both axes are logarithmic, and a hollow point missed the target.',
    lineChart(lines, formatRate, formatTime));
}

function caveatsOf(run) {
  return [
    ...run.violations ?? [],
    run.generator_limited && 'the generator itself was a limit',
    run.ended !== 'finished' && `ended early: ${run.ended}`,
    ...(run.fallbacks ?? []).map(reason => `ran as written: ${reason}`),
  ].filter(Boolean).map(text => `${run.variant}: ${text}`);
}

function chipSection(runs) {
  const bars = runs.map((run, series) => ({label: run.variant, value: run.chip?.max_rate, series: series + 1}));
  return section('Highest rate on one chip (estimate)', 'Longer is better.',
    barChart(bars.filter(bar => bar.value > 0), formatRate));
}

function drawLoad({runs, skipped = []}) {
  const caveats = [...runs.flatMap(caveatsOf), ...skipped.map(reason => `skipped: ${reason}`)];
  const row = (run, series) => [
    legendKey(run.variant, series + 1), run.planned_rate ? formatRate(run.planned_rate) : `${run.in_flight} in flight`,
    formatRate(run.achieved_rate),
    formatTime(run.latency_us?.p99), errorsCell(run), formatRate(run.chip?.max_rate), formatTime(run.chip?.p99_us),
  ];
  return [
    html('h1', {}, 'Load test'),
    html('p', {}, 'Host figures are measured. Chip figures queue the same arrivals on estimated device times.'),
    section('Rates', '', table(
      ['Variant', 'Planned', 'Achieved', 'Host p99', 'Errors', 'Chip rate (estimate)', 'Chip p99 (estimate)'],
      runs.map(row))),
    listSection("User's kernels", '', runs.flatMap(run => (run.sources ?? []).map(file => `${run.variant}: ${file}`))),
    listSection('Warnings', 'bad', caveats),
    curveSection(runs),
    columns(percentileSection(runs), chipSection(runs)),
    breakdownSection(runs),
  ];
}
