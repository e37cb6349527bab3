// The view of `warpool sweep`.

const hasEstimate = row => Boolean(row) && !row.error && row.estimate_us > 0;

const kernelOf = row => row.source ? "user's kernel" : row.strategy;

// One entry for each job, with a cell for each variant.
function jobsOf({variants, rows}) {
  return [...groupBy(rows, row => row.job_id).values()].map(group => {
    const cells = variants.map(variant => group.find(row => row.variant === variant));
    const times = cells.filter(hasEstimate).map(cell => cell.estimate_us);
    const {name, strategy, override, source, op, ...others} = group[0].job;
    const leading = others.shapes ? {shapes: others.shapes} : {shape: others.shape, kernel_size: others.kernel_size};
    const [best, worst] = [smallest(times), largest(times)];
    const gain = hasEstimate(cells[0]) ? cells[0].estimate_us / best : 0;
    return {name: group[0].name, layer: formatPairs({...leading, ...others, op}), cells, best, worst, gain};
  });
}

function sweepCell(job, row, series) {
  if (!row) return html('small', {}, 'not run');
  if (!hasEstimate(row)) {
    return html('details', {}, html('summary', {}, html('small', {}, row.error?.code ?? 'no estimate')),
      html('small', {}, row.error?.message));
  }
  const host = row.host_us > 0 ? `; host time ${formatTime(row.host_us)}` : '';
  return html('div', {title: `bound by ${row.bound}${host}`},
    html('span', {class: row.estimate_us === job.best ? 'good' : ''}, formatTime(row.estimate_us)), ' ',
    html('small', {}, kernelOf(row) !== row.variant && kernelOf(row)), track(row.estimate_us, job.worst, series));
}

function jobsSection(variants, jobs) {
  const matrix = table(['Job', ...variants.map(legendKey)], jobs.map(job => [
    [job.name, html('small', {title: job.layer}, job.layer)], ...job.cells.map((row, series) => sweepCell(job, row, series)),
  ]), {class: 'matrix'});
  const body = matrix.tBodies[0];
  const entries = [...body.rows].map((row, i) => ({row, gain: jobs[i].gain, text: row.textContent.toLowerCase()}));
  const filter = html('input', {type: 'search', placeholder: 'Filter jobs', 'aria-label': 'Filter jobs'});
  const order = html('select', {'aria-label': 'Order'},
    html('option', {}, 'Largest gain first'), html('option', {}, 'As in the file'));
  const draw = () => {
    const shown = entries.filter(entry => entry.text.includes(filter.value.toLowerCase()));
    if (order.selectedIndex === 0) shown.sort((a, b) => b.gain - a.gain);
    body.replaceChildren();
    for (const {row} of shown) body.append(row);
  };
  filter.oninput = order.onchange = draw;
  draw();
  return section('Device time of each job (estimate)', 'Each row has its own scale, and its fastest variant is in bold.',
    filter, order, matrix);
}

function findingSections({mismatches, crossovers, moves, changes = []}) {
  const rowLabel = row => `${row.name} under ${row.variant}`;
  const outcome = row => `${kernelOf(row) ?? 'no plan'}, ${formatTime(row.estimate_us)}`;
  return [
    listSection('Outputs that disagree', 'bad', mismatches.map(row => `${rowLabel(row)} differs from ${row.differs_from}`)),
    listSection('Changes since the baseline (estimate)', 'bad',
      changes.map(({from, to}) => `${rowLabel(to)}: from ${outcome(from)} to ${outcome(to)}`)),
    listSection('Jobs that move to another strategy (estimate)', '',
      moves.map(({from, to}) => `${rowLabel(to)}: from ${outcome(from)} to ${outcome(to)}`)),
    listSection('Where the lead changes (estimate)', '',
      crossovers.map(({from, to}) => `from ${rowLabel(from)} (${outcome(from)}) to ${rowLabel(to)} (${outcome(to)})`)),
  ];
}

function drawSweep(sweep) {
  const {variants, totals} = sweep;
  const jobs = jobsOf(sweep);
  const bars = totals.map(({variant, speedup}, series) => ({label: variant, value: speedup, series}));
  return [
    html('h1', {}, `Sweep of ${formatNumber(jobs.length)} ${jobs.length === 1 ? 'job' : 'jobs'}`),
    html('p', {}, sweep.ran ? 'Outputs were compared by digest.' : 'No data was run, so outputs were not compared.'),
    sweep.unfinished > 0 && html('p', {class: 'bad'}, `The sweep stopped early. Unfinished rows: ${formatNumber(sweep.unfinished)}.`),
    columns(
      section(`Speed-up over ${variants[0]} (estimate)`, 'Geometric mean over the jobs that both can run.',
        barChart(bars.filter(bar => bar.value > 0), formatRatio)),
      section('Jobs', '', table(['Variant', 'Ran', 'Illegal', 'Failed', 'Fastest in'],
        totals.map(({variant, ran, illegal, failed, fastest}, series) =>
          [legendKey(variant, series), ran, illegal, failed, fastest])))),
    findingSections(sweep),
    jobsSection(variants, jobs),
  ];
}
