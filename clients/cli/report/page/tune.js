// The view of `warpool tune`: its reply, with `candidates`, and `profiles` of the vendor's plan and the best.

const planLabel = ({strategy, override}) => `${strategy} ${formatPairs(override)}`.trim();

// The plan under `vendor` is warpool's own where the vendor's is not modelled.
const baselineOf = ({vendor_modelled}) => vendor_modelled === false ?
  {title: 'Default', whose: 'default', plan: 'the default plan', heading: 'Default plan'} :
  {title: 'Vendor', whose: "vendor's", plan: "the vendor's plan", heading: "Vendor's plan"};

function strategySection(vendor, best, runnersUp) {
  const byStrategy = groupBy([best, ...runnersUp], plan => plan.strategy);
  const bars = [...byStrategy].map(([strategy, candidates]) => ({
    label: `best ${strategy}`,
    value: smallest(candidates.map(candidate => candidate.time_us)),
    series: strategy === best.strategy ? 1 : 6,
  }));
  bars.sort((a, b) => a.value - b.value);
  const longest = Math.max(vendor.time_us, bars.at(-1).value);
  const whole = Math.min(longest, 3 * Math.max(vendor.time_us, best.time_us));
  return section('Strategy against strategy (estimate)',
    `Device time; shorter is better.${whole < longest ? ` Bars stop at ${formatTime(whole)}.` : ''}`,
    barChart([{label: `${baselineOf(vendor).whose} ${vendor.strategy}`, value: vendor.time_us, series: 0}, ...bars], formatTime, whole));
}

function coresSection({vendor, best}) {
  const whole = Math.max(slowestCore(vendor), slowestCore(best));
  return section('Time per core (estimate)', '',
    html('h3', {}, `${baselineOf(vendor.plan).title}: ${busyCores(vendor)} busy`), coreChart(vendor.per_core, whole, 0),
    html('h3', {}, `Best: ${busyCores(best)} busy`), coreChart(best.per_core, whole, 1));
}

function differencesSection(differences, comparesPipes, baseline) {
  const formatBusy = us => us ? formatTime(us) : '–';
  const format = comparesPipes ? formatBusy : formatNumber;
  const note = comparesPipes ? "The launch, and the busy time of the slowest core's pipes (estimate)." :
    'The most telling counters first.';
  return differences.length > 0 && section('What changed', note,
    table([comparesPipes ? 'Part' : 'Counter', baseline.title, 'Best'], differences.map(({counter, vendor, best}) =>
      [counter.replace(/_us$/, ''), format(vendor), format(best)])));
}

function runnersUpSection(plans, baseline) {
  return plans.length > 0 && section('Runners-up', `Each against ${baseline.plan}.`,
    table(['Plan', 'Estimate', 'Verdict', 'Bound by'], plans.map(plan => [
      planLabel(plan) + (plan.changes_kernel ? ' (new kernel)' : ''), formatTime(plan.time_us),
      [verdictLabel(plan, plan.verdict), plan.decided_by && html('div', {}, html('small', {}, `by ${plan.decided_by.constant}`))],
      plan.bound])));
}

// What someone who takes the plan must know.
const caveatsOf = ({kernel_changes, hazards, passed_over, note}) => html('ul', {},
  kernel_changes.map(({message}) => html('li', {class: 'unsure'}, `The kernel must change: ${message}.`)),
  hazards.filter(({spoils}) => spoils).map(({message}) => html('li', {class: 'bad'},
    `${note ? "The vendor's kernel spoils this job" : 'The unchanged kernel spoils it'}: ${message}.`)),
  passed_over && html('li', {},
    `The planner passes over this strategy: ${passed_over}. Its authors had chips, so time both plans on one before you switch.`));

const adviceSection = (title, plan, comparison) => section(`${title}: ${planLabel(plan)}`,
  [comparison && [verdictLabel(comparison, formatComparison(comparison)), '. '],
    `Estimated at ${formatEstimate(plan)}${plan.tiling_key ? `, with tiling key ${plan.tiling_key}` : ''}.`],
  caveatsOf(plan));

function adviceSections(tuning) {
  const {verdict, vendor, best, fastest} = tuning;
  const keeps = verdict === 'keep';
  const baseline = baselineOf(vendor);
  const spoiled = vendor.hazards.some(({spoils}) => spoils);
  const needsRepair = keeps && fastest && spoiled;
  return [
    keeps ? adviceSection(`${needsRepair ? 'Only with a repaired kernel, keep' : 'Keep'} ${baseline.plan}`, vendor) :
      adviceSection(verdict === 'better' ? 'Use' : 'Try on a chip', best, tuning),
    !keeps && spoiled && adviceSection(`The ${baseline.whose} plan`, vendor),
    keeps && planLabel(best) !== planLabel(vendor) && adviceSection('The best within your choices', best),
    fastest && adviceSection(
      needsRepair ? 'Otherwise use the fastest sound plan' : 'The fastest found, which is not advised', fastest, fastest),
  ];
}

const verdictFigure = ({verdict, speedup}, over) => ['Verdict', verdictLabel({verdict}, verdict),
  verdict === 'keep' ? 'nothing tried gains 3%' : `${formatRatio(speedup)} as fast as ${over} (estimate)`];

function drawTune(tuning) {
  const {vendor, best, fastest, evaluated, rejected, differences, runners_up, candidates, profiles} = tuning;
  const baseline = baselineOf(vendor);
  const byStrategy = groupBy(candidates, candidate => candidate.strategy);
  const others = [...byStrategy].filter(([strategy]) => strategy !== best.strategy);
  const {strategy, override, name, ...layer} = best.job;
  const refusals = Object.entries(rejected).filter(([, count]) => count).map(([rule, count]) => `${count} by ${rule}`);
  return [
    html('h1', {}, `Tuning of ${name ?? profiles.best.plan.op}, revision ${tuning.revision}`),
    html('p', {}, formatPairs(layer)),
    vendor.note && html('p', {}, `The default is ${vendor.note}.`),
    figures([
      verdictFigure(tuning, baseline.plan),
      [`${baseline.heading} (estimate)`, formatTime(vendor.time_us), `${formatRange(vendor)}; ${vendor.strategy}, bound by ${vendor.bound}`],
      ['Best plan (estimate)', formatTime(best.time_us), `${formatRange(best)}; ${best.strategy}, bound by ${best.bound}`],
      ['Candidates evaluated', formatNumber(evaluated), `rejected: ${refusals.join(', ') || 'none'}`],
    ]),
    adviceSections(tuning),
    columns(
      html('div', {}, strategySection(vendor, best, [fastest ?? [], runners_up].flat()), coresSection(profiles)),
      heatMap(best.strategy, byStrategy.get(best.strategy) ?? [], best)),
    section('The best plan as a job', '', html('pre', {}, JSON.stringify(best.job))),
    columns(differencesSection(differences, best.strategy !== vendor.strategy, baseline),
      runnersUpSection(runners_up, baseline), others.map(group => heatMap(...group, best))),
  ];
}
