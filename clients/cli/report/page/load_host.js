// What `warpool load` measured on this host. Only a ramp gets a chart, so that no bar suggests a ranking.

const PERCENTILES = {p50: 'p50', p90: 'p90', p99: 'p99', p999: 'p99.9', max: 'max'};
const LATENCY_PARTS = {latency_us: 'total', queue_us: 'queue', run_us: 'run'};

function errorsCell({errors}) {
  const text = Object.entries(errors).map(([code, count]) => `${formatNumber(count)} ${code}`).join(', ');
  return text ? html('span', {class: 'bad'}, text) : 'none';
}

function hostRateSection(runs) {
  const row = run => [
    run.variant, offeredLoad(run), formatRate(run.host.achieved_rate), formatTime(run.host.latency_us.p99),
    errorsCell(run.host), run.passed ? 'passed' : html('span', {class: 'bad'}, 'failed'),
  ];
  return section('Host rates', '', table(['Variant', 'Load', 'Host rate', 'Host p99', 'Errors', 'On the host'], runs.map(row)));
}

function hostRampSection({runs, max_p99_us}) {
  const pointOf = step => ({x: step.planned_rate, y: step.host.latency_us.p99, missed: !step.passed});
  const chart = p99Chart(runs, run => (run.steps ?? []).map(pointOf), max_p99_us);
  return chart && section('Host p99 against rate (measured)', "The emulator's latency, not a chip's. A hollow point failed.", chart);
}

function hostLatencySection(runs) {
  const rows = runs.flatMap(run => Object.entries(LATENCY_PARTS).map(([part, label]) =>
    [`${run.variant}: ${label}`, ...Object.keys(PERCENTILES).map(key => formatTime(run.host[part][key]))]));
  return section('Host latency', '', table(['', ...Object.values(PERCENTILES).map(name => `Host ${name}`)], rows));
}

const hostWarnings = run => [
  ...run.violations,
  run.host.generator_limited && 'the generator itself was a limit',
  run.ended !== 'finished' && `ended early: ${run.ended}`,
];

const hostPart = result => html('div', {class: 'host'},
  partHeading('On this host (measured)', "The emulator's own speed, which does not rank variants for a chip. " +
    "Thresholds and --ramp judge these figures; with --no-run they judge the chip's."),
  listSection('Warnings on the host', 'bad', labelled(result.runs, hostWarnings)),
  hostRateSection(result.runs),
  hostRampSection(result),
  hostLatencySection(result.runs));
