// The view of `warpool tune`: its reply, with `candidates`, and `profiles` of the vendor's plan and the best.

const planLabel = ({strategy, override}) => `${strategy} ${formatPairs(override)}`;

function strategySection(vendor, best, runnersUp) {
  const byStrategy = groupBy([best, ...runnersUp], plan => plan.strategy);
  const bars = [...byStrategy].map(([strategy, candidates]) => ({
    label: `best ${strategy}`,
    value: smallest(candidates.map(candidate => candidate.time_us)),
    series: strategy === best.strategy ? 1 : 6,
  }));
  bars.sort((a, b) => a.value - b.value);
  return section('Strategy against strategy (estimate)', 'Device time; shorter is better.',
    barChart([{label: `vendor's ${vendor.strategy}`, value: vendor.time_us, series: 0}, ...bars], formatTime));
}

function coresSection({vendor, best}) {
  const whole = Math.max(slowestCore(vendor), slowestCore(best));
  return section('Time per core (estimate)', '',
    html('h3', {}, `Vendor: ${busyCores(vendor)} busy`), coreChart(vendor.per_core, whole, 0),
    html('h3', {}, `Best: ${busyCores(best)} busy`), coreChart(best.per_core, whole, 1));
}

function differencesSection(differences) {
  return differences.length > 0 && section('What changed', 'The most telling counters first.',
    table(['Counter', 'Vendor', 'Best'],
      differences.map(({counter, vendor, best}) => [counter, formatNumber(vendor), formatNumber(best)])));
}

function runnersUpSection(plans) {
  return plans.length > 0 && section('Runners-up', '', table(['Plan', 'Estimate', 'Bound by'],
    plans.map(plan => [planLabel(plan), formatTime(plan.time_us), plan.bound])));
}

function drawTune({vendor, best, speedup, evaluated, rejected, differences, runners_up, candidates, profiles}) {
  const byStrategy = groupBy(candidates, candidate => candidate.strategy);
  const others = [...byStrategy].filter(([strategy]) => strategy !== best.strategy);
  const {strategy, override, name, ...layer} = best.job;
  const refusals = Object.entries(rejected).filter(([, count]) => count).map(([rule, count]) => `${count} by ${rule}`);
  return [
    html('h1', {}, `Tuning of ${name ?? profiles.best.plan.op}`),
    html('p', {}, formatPairs(layer)),
    figures([
      ['Estimated speed-up', formatRatio(speedup), "over the vendor's plan"],
      ["Vendor's plan (estimate)", formatTime(vendor.time_us), `${vendor.strategy}, bound by ${vendor.bound}`],
      ['Best plan (estimate)', formatTime(best.time_us), planLabel(best)],
      ['Candidates evaluated', formatNumber(evaluated), `rejected: ${refusals.join(', ') || 'none'}`],
    ]),
    columns(
      html('div', {}, strategySection(vendor, best, runners_up), coresSection(profiles)),
      heatMap(best.strategy, byStrategy.get(best.strategy) ?? [])),
    section('The best plan as a job', '', html('pre', {}, JSON.stringify(best.job))),
    columns(differencesSection(differences), runnersUpSection(runners_up), others.map(group => heatMap(...group))),
  ];
}
