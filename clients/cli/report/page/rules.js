// The view of `warpool tune` for a file of jobs: the reply of `tune_rules`, with each move's name.

const savingOfMove = ({weight, vendor, best}) => weight * (vendor.time_us - best.time_us);

function movesTable(moves) {
  const plan = ({strategy, time_us}) => `${strategy}, ${formatTime(time_us)}`;
  const change = move => html('span', {class: savingOfMove(move) < 0 ? 'bad' : ''},
    `${savingOfMove(move) < 0 ? '+' : '−'}${formatTime(Math.abs(savingOfMove(move)))}`);
  return table(['Job', 'Weight', "Vendor's rules", 'These rules', 'Change in the total'],
    [...moves].sort((a, b) => Math.abs(savingOfMove(b)) - Math.abs(savingOfMove(a)))
      .map(move => [move.name, formatNumber(move.weight), plan(move.vendor), plan(move.best), change(move)]));
}

function rulesSection(title, {changes, best, held_out, moves}, isOpen) {
  const switched = moves.filter(move => move.vendor.strategy !== move.best.strategy).length;
  const slowed = moves.filter(move => savingOfMove(move) < 0).length;
  const test = (label, total) => html('li', {}, label, verdictLabel(total, formatComparison(total)), '.');
  return section(title, '',
    table(['Rule', 'From', 'To'], changes.map(({rule, vendor, best, meaning, changes_kernel}) => [
      [html('b', {}, rule), ` ${meaning}`, changes_kernel && html('span', {class: 'unsure'}, '; the kernel must be compiled to match')],
      formatNumber(vendor), formatNumber(best)])),
    html('h3', {}, 'Does it hold? (estimate)'),
    html('ul', {}, test('On all jobs: ', best), test('On jobs left out of the search: ', held_out),
      switched > 0 && html('li', {}, "The planner's authors had chips, so time the jobs that change strategy on one.")),
    html('details', isOpen ? {open: ''} : {},
      html('summary', {}, `Jobs with another plan: ${moves.length}; with another strategy: ${switched}; slower: ${slowed}`),
      movesTable(moves)));
}

function drawRules(tuning) {
  const {op, revision, job_count, vendor, best, held_out, changes, fastest, evaluated, folds} = tuning;
  const [baseline, heading] = tuning.own_plan_jobs > 0 ?
    ['the default plans', 'Default plans'] : ["the vendor's rules", "Vendor's rules"];
  const bars = [
    {label: baseline, value: vendor.time_us, series: 0},
    changes.length > 0 && {label: 'the advised rules', value: best.time_us, series: 1},
    fastest && {label: 'the fastest rules', value: fastest.best.time_us, series: 6},
  ];
  const action = tuning.decided_by ? 'Try these thresholds on a chip' : 'Change these thresholds';
  const verdict = verdictFigure(tuning, baseline);
  if (!changes.length && fastest) verdict[2] += ' on jobs left out';
  return [
    html('h1', {}, `Rules for ${formatNumber(job_count)} jobs, revision ${revision} of ${op}`),
    html('p', {}, `Settings evaluated: ${formatNumber(evaluated)}; parts of the jobs that were left out in turn: ${folds}.`),
    ownPlansNote(tuning),
    figures([
      verdict,
      [`${heading} (estimate)`, formatTime(vendor.time_us), `weighted total; ${formatRange(vendor)}`],
      ['Advised rules (estimate)', formatTime(best.time_us), `weighted total; ${formatRange(best)}`],
      ['On jobs left out (estimate)', formatRatio(vendor.time_us / held_out.time_us), 'each under rules found without it'],
    ]),
    changes.length ? rulesSection(action, tuning, true) : section("Keep the vendor's rules", ''),
    section('Weighted total (estimate)', 'Device time; shorter is better.', barChart(bars.filter(Boolean), formatTime)),
    fastest && rulesSection('The fastest rules found, which are not advised', fastest, false),
  ];
}
