// The view of `warpool sweep`.

const hasEstimate = row => Boolean(row) && !row.error && row.estimate_us > 0;

// One entry for each job, with a cell for each variant. Jobs may share a name.
function jobsOf({variants, rows}) {
  const byName = groupBy(rows, row => row.name);
  return [...byName].flatMap(([name, group]) => {
    const byVariant = variants.map(variant => group.filter(row => row.variant === variant));
    return Array.from({length: largest(byVariant.map(list => list.length))}, (_, i) => {
      const cells = byVariant.map(list => list[i]);
      const times = cells.filter(hasEstimate).map(cell => cell.estimate_us);
      const {name: _name, strategy, override, ...layer} = cells.find(Boolean).job ?? {};
      const [best, worst] = [smallest(times), largest(times)];
      const gain = hasEstimate(cells[0]) ? cells[0].estimate_us / best : 0;
      return {name: `${name ?? ''}`, layer: formatPairs(layer), cells, best, worst, gain};
    });
  });
}

function variantSummary(jobs, name, series) {
  const ran = jobs.filter(job => hasEstimate(job.cells[series]));
  const logs = ran.filter(job => job.gain).map(({cells}) => Math.log(cells[0].estimate_us / cells[series].estimate_us));
  return {
    label: name, series, ran: ran.length,
    wins: ran.filter(job => job.cells[series].estimate_us === job.best).length,
    value: Math.exp(logs.reduce((a, b) => a + b, 0) / logs.length),
  };
}

function sweepCell(job, row, series) {
  if (!row) return html('small', {}, 'not run');
  if (!hasEstimate(row)) {
    return html('details', {}, html('summary', {}, html('small', {}, row.error?.code ?? 'no estimate')),
      html('small', {}, row.error?.message ?? row.error));
  }
  const host = row.host_us > 0 ? `; host time ${formatTime(row.host_us)}` : '';
  return html('div', {title: `bound by ${row.bound}${host}`},
    html('span', {class: row.estimate_us === job.best ? 'good' : ''}, formatTime(row.estimate_us)), ' ',
    html('small', {}, row.strategy), track(row.estimate_us, job.worst, series));
}

function jobsSection(variants, jobs) {
  const matrix = table(['Job', ...variants.map(legendKey)], jobs.map(job => [
    [job.name, html('small', {}, job.layer)], ...job.cells.map((row, series) => sweepCell(job, row, series)),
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

function drawSweep(sweep) {
  const {variants} = sweep;
  const jobs = jobsOf(sweep);
  const summaries = variants.map((name, series) => variantSummary(jobs, name, series));
  return [
    html('h1', {}, `Sweep of ${formatNumber(jobs.length)} ${jobs.length === 1 ? 'job' : 'jobs'}`),
    html('p', {}, variants.join(', ')),
    columns(
      section(`Speed-up over ${variants[0]} (estimate)`, 'Geometric mean over the jobs that both can run; longer is better.',
        barChart(summaries.filter(summary => summary.value > 0), formatRatio)),
      section('Variants', 'A tie counts for each.', table(['Variant', 'Jobs it can run', 'Fastest in'],
        summaries.map(({label, series, ran, wins}) => [legendKey(label, series), ran, wins])))),
    jobsSection(variants, jobs),
  ];
}
