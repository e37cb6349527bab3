// The words for a comparison and for an estimate's range, as in view/verdict.h.

const formatRange = ({low_us, high_us}) =>
  Number.isFinite(high_us) ? `${formatTime(low_us)} to ${formatTime(high_us)}` : '';

const formatEstimate = estimate =>
  formatTime(estimate.time_us) + (formatRange(estimate) && ` (${formatRange(estimate)})`);

function formatVerdict({verdict, speedup}) {
  if (verdict === 'same') return 'same, within 3%';
  if (verdict === 'keep') return 'keep, nothing tried gains 3%';
  if (!(speedup > 0)) return verdict;
  return `${verdict}, ${speedup < 1 ? `${formatRatio(1 / speedup)} as slow` : `${formatRatio(speedup)} as fast`}`;
}

function formatReversal({decided_by}) {
  if (!decided_by) return '';
  const {constant, chip, usual, reversing, alone} = decided_by;
  const [from, to] = [usual, reversing].map(value => Number(value.toPrecision(4)));
  return `reversed if ${constant}${chip ? ` on ${chip}` : ''} is ${to} rather than ${from}${alone ? '' : ' and other constants move too'}`;
}

const formatComparison = comparison =>
  [formatVerdict(comparison), formatReversal(comparison)].filter(Boolean).join(', but ');

// In the verdict's colour. The full comparison shows on hovering.
const verdictLabel = (comparison, text = formatVerdict(comparison)) => html('span',
  {class: {better: 'good', worse: 'bad', undecided: 'unsure'}[comparison.verdict] ?? '', title: formatComparison(comparison)},
  text);

const ownPlansNote = ({own_plan_jobs}) => own_plan_jobs > 0 &&
  html('p', {}, `Jobs with warpool's own plan, since the vendor's is not modelled: ${formatNumber(own_plan_jobs)}.`);
