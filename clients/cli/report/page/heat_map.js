// The estimates of one strategy's candidates, over two of their choices.

const MOST_BINS = 13;

function choicesOf({override = {}}) {
  const {tile, ...others} = override;
  return {...(tile && {planes: tile[0], d: tile[1], h: tile[2], w: tile[3]}), ...others};
}

const valuesOf = (points, axis) => distinct(points.map(point => point.choices[axis]).filter(value => value !== undefined));

// Neighbouring values share a bin when there are too many to show.
function binsOf(points, axis) {
  const values = valuesOf(points, axis);
  const width = Math.ceil(values.length / MOST_BINS);
  const bins = [];
  for (let i = 0; i < values.length; i += width) bins.push(values.slice(i, i + width));
  if (points.some(point => point.choices[axis] === undefined)) bins.unshift([undefined]);
  return bins;
}

const binLabel = bin => html('small', {}, bin.length > 1 ? `${bin[0]}–${bin.at(-1)}` : `${bin[0] ?? 'default'}`);

function decimalsFor(ratio) {
  if (ratio < 2) return 2;
  return ratio < 10 ? 1 : 0;
}

// The advised plan's cell shows that plan, even if a faster one shares the cell.
function heatCell(points, bestUs) {
  if (!points.length) return html('div');
  const point = points.find(each => each.isBest) ?? points.reduce((a, b) => b.time_us < a.time_us ? b : a);
  const ratio = point.time_us / bestUs;
  const heat = Math.min(ratio ** -2, 1);
  return html('div', {
    class: `cell ${heat > 0.55 ? 'strong' : ''} ${point.isBest ? 'best' : ''}`,
    style: {'--heat': percent(heat, 1)},
    title: `${formatPairs(point.override)}: ${formatTime(point.time_us)} (estimate)`,
  }, ratio.toFixed(decimalsFor(ratio)));
}

function heatGrid(points, bestUs, down, across) {
  const within = (list, axis, bin) => list.filter(point => bin.includes(point.choices[axis]));
  const bins = binsOf(points, across);
  const row = bin => {
    const members = within(points, down, bin);
    return [down ? binLabel(bin) : html('span'), bins.map(column => heatCell(within(members, across, column), bestUs))];
  };
  return html('div', {class: 'heat', style: {'grid-template-columns': `max-content repeat(${bins.length}, 1fr)`}},
    html('span'), bins.map(binLabel), binsOf(points, down).map(row));
}

// It starts on the two choices that vary most, leaving the number of blocks for last.
function heatMap(strategy, candidates, best) {
  const points = candidates.map(candidate =>
    ({...candidate, choices: choicesOf(candidate), isBest: planLabel(candidate) === planLabel(best)}));
  const rank = axis => axis === 'block_dim' ? 0 : valuesOf(points, axis).length;
  const axes = [...new Set(points.flatMap(point => Object.keys(point.choices)))].sort((a, b) => rank(b) - rank(a));
  if (!axes.length) return null;
  const chooser = first => Object.assign(html('select', {}, axes.map(axis => html('option', {}, axis))), {value: first});
  const [down, across] = [chooser(axes[1]), chooser(axes[0])];  // with one choice, there is one row
  const grid = html('div');
  const draw = () => grid.replaceChildren(heatGrid(points, best.time_us, down.value, across.value));
  down.onchange = across.onchange = draw;
  draw();
  return section(`Heat map of ${strategy} (estimate)`,
    `Each cell's least time, as a multiple of the best plan's ${formatTime(best.time_us)}. ` +
    `${points.some(point => point.isBest) ? 'That plan is outlined. ' : ''}Blank cells were illegal or not tried.`,
    axes.length > 1 && html('label', {}, 'Rows ', down), html('label', {}, 'Columns ', across), grid);
}
