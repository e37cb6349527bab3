// The view of `warpool load`: first the estimated chips, then, if anything ran, this host.

const partHeading = (title, note) => [html('h2', {class: 'part'}, title), html('p', {}, note)];
const offeredLoad = run => run.planned_rate ? formatRate(run.planned_rate) : `${run.in_flight} in flight`;
const labelled = (runs, linesOf) => runs.flatMap(run => linesOf(run).filter(Boolean).map(text => `${run.variant}: ${text}`));

// A figure of `chip` with every job at one end of its range, the smaller first.
const chipEnds = (chip, key) => [chip.at_low_us[key], chip.at_high_us[key]].sort((a, b) => a - b);
const chipRange = (chip, key, format) => chipEnds(chip, key).map(format).join(' to ');
const withChipRange = (chip, key, format) => [format(chip[key]), ' ', html('small', {}, `(${chipRange(chip, key, format)})`)];

// Each point is {x: rate, y: p99, missed}.
function p99Chart(runs, pointsOf, target) {
  const lines = runs.map((run, index) => ({
    name: run.variant,
    series: index + 1,
    points: pointsOf(run).filter(point => point.x > 0 && point.y > 0),
  })).filter(line => line.points.length);
  const limit = target && {y: target, label: `target ${formatTime(target)}`};
  return lines.length > 0 && lineChart(lines, formatRate, formatTime, limit);
}

function chipCurveSection({runs, max_p99_us}) {
  const pointsOf = run => run.chip.curve.map(({rate, p99_us}) => ({x: rate, y: p99_us, missed: p99_us > max_p99_us}));
  const arrivals = runs[0].arrivals === 'poisson' ? 'Poisson arrivals' : 'Evenly spaced arrivals';
  return section('Chip p99 against rate (estimate)',
    `${arrivals}. Lower and further right is better. Each line ends just short of overload. Both axes are logarithmic.`,
    p99Chart(runs, pointsOf, max_p99_us));
}

function chipRateSection({runs, max_p99_us}) {
  const key = max_p99_us ? 'rate_within_p99' : 'max_rate';
  const whole = largest(runs.map(run => chipEnds(run.chip, key)[1]));
  const row = ({variant, chip}, index) => {
    const [low, high] = chipEnds(chip, key);
    const mark = html('div', {class: `mark ${seriesClass(index + 1)}`, style: {left: percent(chip[key], whole)}});
    return [
      html('span', {}, variant),
      html('div', {class: 'span'}, track(high - low, whole, index + 1, low), mark),
      html('span', {}, html('b', {}, withChipRange(chip, key, formatRate))),
    ];
  };
  return section(
    `Highest chip rate${max_p99_us ? ` with p99 within ${formatTime(max_p99_us)}` : ', never idle'} (estimate)`,
    'The mark is the estimate. The band runs from every job at its slowest plausible time to every job at its fastest.' +
      (max_p99_us ? '' : ' Give --max-p99 for the rate within a target.'),
    html('div', {class: 'bars'}, runs.map(row)));
}

function rankingSection({ranking}) {
  if (!ranking) return null;
  const line = pair => html('li', {}, `${pair.faster} against ${pair.slower}: `, verdictLabel(pair, formatComparison(pair)),
    pair.by_ranges && `, by their ranges alone: ${pair.by_ranges}`);
  return section(`Ranking on the chip (estimate): ${ranking.summary}`,
    'By the mean device time of the mix. Variants share their timing constants, so one can win although the bands overlap.',
    html('ul', {}, ranking.comparisons.map(line)));
}

function chipVerdict({passed, chip}) {
  const holds = chip[passed ? 'at_high_us' : 'at_low_us'].passed === passed;
  return [
    html('span', {class: passed ? 'good' : 'bad'}, passed ? 'passed' : 'failed'),
    !holds && html('span', {class: 'unsure'}, passed ? ', but not at the slow end' : ', but not at the fast end'),
  ];
}

function chipLoadSection({runs, judged}) {
  const isJudged = judged === 'chip';
  const row = (run, index) => [
    legendKey(run.variant, index + 1), run.revisions.join(', '), offeredLoad(run), formatNumber(run.chip.requests),
    withChipRange(run.chip, 'utilization', share => share.toFixed(2)), formatTime(run.chip.mean_wait_us),
    withChipRange(run.chip, 'p99_us', formatTime), ...isJudged ? [chipVerdict(run)] : [],
  ];
  const title = runs[0].steps ? 'Where the ramp ended' : 'Under the load';
  return section(`${isJudged ? title : 'Under the arrivals that the host got'} (estimate)`,
    runs[0].planned_rate ? 'At a utilization of 1 or more, the queue grows for as long as the test lasts.' : '',
    table(['Variant', 'Revision', 'Load', 'Arrivals', 'Utilization', 'Mean wait', 'Chip p99', ...isJudged ? ['Verdict'] : []],
      runs.map(row)));
}

function chipPart(result) {
  const {runs, judged} = result;
  const {chips} = runs[0].chip;
  return [
    partHeading(`On ${chips} chip${chips === 1 ? '' : 's'} (estimate)`, judged === 'chip'
      ? 'Nothing was run. The arrivals were queued for their estimated device times.'
      : 'Arrivals queued for their estimated device times. Compare variants by this part.'),
    ownPlansNote(result),
    chipCurveSection(result),
    chipRateSection(result),
    rankingSection(result),
    chipLoadSection(result),
    judged === 'chip' && listSection('Failed on the estimate', 'bad', labelled(runs, run => run.violations)),
    listSection("User's kernels", '', labelled(runs, run => run.sources)),
    listSection('Jobs that a variant cannot run, kept as written', 'bad', labelled(runs, run => run.fallbacks)),
  ];
}

function drawLoad(result) {
  return [html('h1', {}, 'Load test'), chipPart(result), result.judged === 'host' && hostPart(result)];
}
