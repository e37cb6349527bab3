// The view of `warpool sweep`.

const kernelOf = row => row.source ? "user's kernel" : row.strategy;

// The verdict, then what decides it and what it was judged on.
function comparisonLines(comparison, ...notes) {
  const {sampled_jobs, error} = comparison;
  const sample = sampled_jobs && `judged on a sample of ${countOf(sampled_jobs, 'job')}`;
  return [verdictLabel(comparison),
    [formatReversal(comparison), sample, error?.message, ...notes].filter(Boolean).map(note => html('small', {}, note))];
}

function winnerLines(winner) {
  if (!winner) return html('small', {}, 'none');
  const names = html('b', {}, winner.variants.join(' = '));
  if (!winner.verdict) return [names, html('small', {}, 'no rival')];
  if (winner.verdict === 'same') return [names, html('small', {}, 'a tie, within 3%')];
  return [names, html('div', {}, `against ${winner.against}: `, comparisonLines(winner))];
}

// One that is far slower than the first runs off the scale, rather than flatten the rest.
function scaleOf(estimates) {
  const present = estimates.filter(Boolean);
  return largest(present.filter(({time_us}) => time_us <= 4 * present[0].time_us).map(({high_us}) => high_us));
}

// The estimate as a bar, with its range as a line across it.
function rangeTrack({time_us, low_us, high_us}, whole, series) {
  const range = html('div', {class: 'range', style: {left: percent(low_us, whole), width: percent(high_us - low_us, whole)}});
  return fill(track(time_us, whole, series), time_us > whole ? {class: 'track beyond'} : {}, [range]);
}

function totalAgainstFirst(total, first) {
  const against = total.against_first;
  if (!against) return html('small', {}, total === first ? 'the baseline' : 'no job ran under both');
  const differ = against.jobs !== total.jobs || against.jobs !== first.jobs;
  return comparisonLines(against, differ &&
    `on the ${countOf(against.jobs, 'job')} that both ran: ${formatTime(against.time_us)} against ${formatTime(against.first_us)}`);
}

// A sum over fewer jobs gets no bar, which would make it look fast.
function totalsSection({totals, jobs, winner, estimated_again, mismatches, spoiled}) {
  const most = largest(totals.map(total => total.jobs));
  const isWhole = total => total.jobs > 0 && total.jobs === most;
  const whole = scaleOf(totals.filter(isWhole));
  const rows = totals.map((total, series) => [
    [legendKey(total.variant, series), html('small', {}, `revision ${total.revisions.join(', ')}`)],
    total.jobs < jobs.length ? html('span', {class: 'unsure'}, `${total.jobs} of ${jobs.length}`) : total.jobs,
    total.jobs > 0 ? [html('b', {}, formatTime(total.time_us)), html('small', {}, formatRange(total))] : '–',
    isWhole(total) ? rangeTrack(total, whole, series) : html('small', {}, 'not comparable: it lacks jobs that others ran'),
    totals.length > 1 && totalAgainstFirst(total, totals[0]),
  ]);
  return section('Weighted total of device time (estimate)',
    'Each job counts by its weight. A line spans what plausible timing constants give; a verdict holds both sides to the same constants.',
    mismatches.length > 0 && html('p', {class: 'bad'}, 'Some outputs disagree, as listed below, so a faster variant may be wrong.'),
    spoiled.length > 0 &&
      html('p', {class: 'bad'}, 'Some plans spoil memory or results on the chip, as listed below, so a winner may be wrong.'),
    winner && html('div', {class: 'winner'}, 'Least total: ', winnerLines(winner)),
    table(['Variant', 'Jobs', 'Total', '', totals.length > 1 && `Against ${totals[0].variant}`], rows, {class: 'totals'}),
    estimated_again > 0 && html('p', {},
      `Kept rows without a range, estimated again for this page: ${formatNumber(estimated_again)}.`));
}

function sweepCell(row, standing, whole, series) {
  if (!row) return html('small', {}, 'not run');
  if (!standing) {
    return html('details', {}, html('summary', {}, html('small', {}, row.error?.code ?? 'not estimated again')),
      html('small', {}, row.error?.message));
  }
  const host = row.host_us > 0 ? `; host time ${formatTime(row.host_us)}` : '';
  const kernel = kernelOf(row);
  return html('div', {title: `revision ${row.revision}; bound by ${row.bound}${host}`},
    formatTime(standing.time_us), ' ', html('small', {}, kernel !== row.variant && kernel),
    rangeTrack(standing, whole, series),
    html('div', {class: 'notes'}, html('small', {}, formatRange(standing)),
      standing.verdict && html('small', {}, verdictLabel(standing)),
      standing.decided_by && html('small', {}, `by ${standing.decided_by.constant}`),
      row.job.override && html('small', {}, html('code', {}, formatPairs(row.job.override)))));
}

// Under its figures comes the job itself, as its fastest variant made it.
function jobBody(variants, job, group) {
  const rows = variants.map(variant => group.find(row => row.variant === variant));
  const whole = scaleOf(job.variants);
  const shown = rows[variants.indexOf(job.winner?.variants[0])] ?? group[0];
  const cells = [
    html('div', {class: 'notes'}, html('b', {}, job.name), html('small', {}, `weight ${formatNumber(job.weight)}`)),
    ...rows.map((row, series) => sweepCell(row, job.variants[series], whole, series)),
    ...variants.length > 1 ? [html('div', {class: 'notes'}, winnerLines(job.winner))] : [],
  ];
  return html('tbody', {}, tableRow(cells),
    html('tr', {}, html('td', {colspan: cells.length}, html('pre', {}, JSON.stringify(shown.job)))));
}

// What the fastest variant takes off the first one's weighted total.
const savingOf = ({weight, variants}) =>
  variants[0] ? weight * (variants[0].time_us - smallest(variants.filter(Boolean).map(standing => standing.time_us))) : 0;

function jobsSection({variants, jobs, rows}) {
  const groups = groupBy(rows, row => row.job_id);
  const matrix = table(['Job', ...variants.map(legendKey), ...variants.length > 1 ? ['Fastest'] : []], [], {class: 'matrix'});
  const entries = jobs.map(job => {
    const body = jobBody(variants, job, groups.get(job.job_id));
    return {body, saving: savingOf(job), text: body.textContent.toLowerCase()};
  });
  const filter = html('input', {type: 'search', placeholder: 'Filter jobs', 'aria-label': 'Filter jobs'});
  const order = html('select', {'aria-label': 'Order'},
    html('option', {}, 'Largest saving first'), html('option', {}, 'As in the file'));
  const draw = () => {
    const shown = entries.filter(entry => entry.text.includes(filter.value.toLowerCase()));
    if (order.selectedIndex === 0) shown.sort((a, b) => b.saving - a.saving);
    matrix.replaceChildren(matrix.tHead);
    for (const {body} of shown) matrix.append(body);
  };
  filter.oninput = order.onchange = draw;
  draw();
  return section('Device time of each job (estimate)',
    `Each job has its own scale, and verdicts against ${variants[0]}. Under it is the job as its fastest variant runs it, for warpool run --job.`,
    filter, order, matrix);
}

function findingSections({mismatches, spoiled, crossovers, moves, changes = []}) {
  const rowLabel = row => `${row.name} under ${row.variant}`;
  const outcome = row => `${kernelOf(row) ?? 'no plan'}, ${formatTime(row.estimate_us)}`;
  const lead = side => outcome(side) + (side.winner?.verdict ? `; against ${side.winner.against}: ${formatComparison(side.winner)}` : '');
  return [
    listSection('Outputs that disagree', 'bad', mismatches.map(row => `${rowLabel(row)} differs from ${row.differs_from}`)),
    listSection('Plans that spoil memory or results on the chip', 'bad',
      spoiled.map(hazard => `${rowLabel(hazard)}: ${hazard.code}: ${hazard.message}`)),
    listSection('Changes since the baseline (estimate)', 'bad',
      changes.map(({from, to}) => `${rowLabel(to)}: from ${outcome(from)} to ${outcome(to)}`)),
    listSection('Jobs that move to another strategy (estimate)', '',
      moves.map(move =>
        [`${rowLabel(move.to)}: from ${outcome(move.from)} to ${outcome(move.to)}; `, verdictLabel(move, formatComparison(move))])),
    listSection('Where the lead changes (estimate)', '',
      crossovers.map(({from, to}) => `from ${rowLabel(from)} (${lead(from)}) to ${rowLabel(to)} (${lead(to)})`)),
  ];
}

function drawSweep(sweep) {
  if (sweep.jobs.length === 0) return html('h1', {}, 'Sweep of no jobs: every case is skipped');
  return [
    html('h1', {}, `Sweep of ${countOf(sweep.jobs.length, 'job')}`),
    html('p', {}, sweep.ran ? 'Outputs were compared by digest.' : 'No data was run, so outputs were not compared.'),
    sweep.unfinished > 0 && html('p', {class: 'bad'}, `The sweep stopped early. Unfinished rows: ${formatNumber(sweep.unfinished)}.`),
    ownPlansNote(sweep),
    totalsSection(sweep),
    section('Jobs of each variant', 'Fastest: within 3% of the best estimate. Won: better than every other variant.',
      table(['Variant', 'Ran', 'Illegal', 'Failed', 'Fastest', 'Won'],
        sweep.totals.map(({variant, ran, illegal, failed, fastest, wins}, series) =>
          [legendKey(variant, series), ran, illegal, failed, fastest, wins]))),
    findingSections(sweep),
    jobsSection(sweep),
  ];
}
