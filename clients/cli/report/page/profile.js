// The view of `warpool profile`.

const TIME_PARTS = {
  launch_us: 'launch', memory_us: 'memory', load_us: 'load pipe', vector_us: 'vector pipe',
  store_us: 'store pipe', simt_us: 'SIMT', scalar_us: 'scalar',
};

const busyCores = ({per_core, plan}) => `${per_core.filter(core => core.time_us > 0).length} of ${plan.cores}`;
const slowestCore = ({per_core}) => largest(per_core.map(core => core.time_us));
const ubBytesUsed = ub_map => largest(ub_map.map(({offset, bytes}) => offset + bytes));

const estimateFigure = estimate =>
  ['Estimated device time', formatTime(estimate.time_us), `plausibly ${formatRange(estimate)}; bound by ${estimate.bound}`];

function ubSection(ub_map, whole, within) {
  const bars = ub_map.map(({name, offset, bytes}) => ({label: name, value: bytes, offset, series: 3}));
  const used = ubBytesUsed(ub_map);
  const overrun = used > whole ? ` They overrun it by ${formatNumber(used - whole)} bytes.` : '';
  return bars.length > 0 && section('UB map', `Each buffer's place in ${within}.${overrun}`,
    barChart(bars, bytes => `${formatNumber(bytes)} B`, Math.max(whole, used)));
}

const coreTimeSection = profile =>
  section('Time per core (estimate)', '', coreChart(profile.per_core, slowestCore(profile), 1));

function timeSection(estimate) {
  const bars = Object.entries(TIME_PARTS).map(([key, label]) => ({label, value: estimate[key]}));
  return section('Where the time goes (estimate)', "Parts may overlap. Pipes are the slowest core's.",
    barChart(bars.filter(bar => bar.value > 0), formatTime, estimate.time_us));
}

function countersSection({counters, exact}) {
  const counted = Object.entries(counters).filter(([, value]) => value);
  return section('Counters', `${exact ? 'Exact' : 'Sampled, not exact'}. Those that are zero are left out.`,
    table(['Counter', 'Value'], counted.map(([name, value]) => [name, formatNumber(value)])));
}

function planSection({considered = [], hazards = [], override, note, notes = [], planned_as}) {
  return section('Plan', formatPairs(override),
    note && html('p', {}, `This is ${note}.`),
    planned_as && html('p', {}, `Planned as ${planned_as}, as on the chip.`),
    notes.map(text => html('p', {}, `Note: ${text}.`)),
    considered.map(({strategy, taken, reason}) => [html('h3', {}, strategy, taken && ' (taken)'), html('p', {}, reason)]),
    hazards.map(({code, spoils, message}) => [
      html('h3', {class: 'bad'}, `Hazard: ${code}`, spoils && ' (spoils memory or results)'), html('p', {}, message)]));
}

function drawProfile({profile, job: {name, timeline, ...layer}}) {
  const {plan, estimate, ub_map = []} = profile;
  return [
    html('h1', {}, `Profile of ${name ?? plan.op}`),
    html('p', {}, formatPairs(layer)),
    figures([
      estimateFigure(estimate),
      ['Strategy', plan.source ? `user's kernel ${plan.source.entry}` : plan.strategy, `${formatNumber(plan.block_dim)} blocks`],
      ['Busy cores', busyCores(profile), plan.chip],
    ]),
    coreTimeSection(profile),
    columns(
      html('div', {}, timeSection(estimate),
        ubSection(ub_map, plan.ub_bytes, `a core's ${formatNumber(plan.ub_bytes)} bytes`), planSection(plan)),
      countersSection(profile)),
  ];
}
