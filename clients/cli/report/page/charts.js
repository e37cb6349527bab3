// Charts that several views share.

const seriesClass = index => `series${index % 8}`;
const percent = (part, whole) => `${whole > 0 ? 100 * part / whole : 0}%`;
const legendKey = (name, series) => html('span', {class: `key ${seriesClass(series)}`}, name);

const track = (value, whole, series, offset = 0) => html('div', {class: 'track'}, html('div', {
  class: `bar ${seriesClass(series)}`,
  style: {width: percent(value, whole), 'margin-left': percent(offset, whole)},
}));

// Each bar is {label, value, series, offset}.
function barChart(bars, format, whole = largest(bars.map(bar => bar.value))) {
  return html('div', {class: 'bars'}, bars.map(({label, value, series = 1, offset}) =>
    [html('span', {}, label), track(value, whole, series, offset), html('span', {}, format(value))]));
}

function coreChart(cores, whole, series) {
  const column = core => html('div', {title: `core ${core.core}: ${formatTime(core.time_us)}, ${core.steps} steps`},
    html('div', {class: `bar ${seriesClass(series)}`, style: {height: percent(core.time_us, whole)}}));
  return [
    html('div', {class: 'cores'}, cores.map(column)),
    html('small', {class: 'ends'},
      ['core 0', `full height: ${formatTime(whole)}`, `core ${cores.length - 1}`].map(text => html('span', {}, text))),
  ];
}

// A logarithmic axis from pixel `start` to `end`, which begins and ends on a tick.
function logAxis(values, start, end) {
  const [low, high] = [smallest(values), largest(values)];
  const steps = high / low > 300 ? [1] : [1, 2, 5];
  const all = [];
  for (let power = Math.floor(Math.log10(low)) - 1; power <= Math.log10(high) + 2; power++) {
    all.push(...steps.map(step => step * 10 ** power));
  }
  const ticks = all.slice(all.findLastIndex(tick => tick < low), all.findIndex(tick => tick > high) + 1);
  const span = Math.log(ticks.at(-1) / ticks[0]);
  return {ticks, at: value => start + (end - start) * Math.log(value / ticks[0]) / span};
}

// Each line is {name, series, points: [{x, y, missed}]}, with positive coordinates. `limit` is an optional {y, label}.
function lineChart(lines, formatX, formatY, limit) {
  const [left, right, top, bottom] = [60, 1010, 10, 250];
  const points = lines.flatMap(line => line.points);
  const x = logAxis(points.map(point => point.x), left, right);
  const y = logAxis([...points, limit ?? points[0]].map(point => point.y), bottom, top);
  const dot = point => svg('circle', {cx: x.at(point.x), cy: y.at(point.y), r: 3.5, class: point.missed ? 'missed' : ''},
    svg('title', {}, `${formatX(point.x)}: ${formatY(point.y)}`));
  return [
    lines.map(line => legendKey(line.name, line.series)),
    svg('svg', {viewBox: '0 0 1054 275', role: 'img'},
      x.ticks.map(tick => [
        svg('line', {x1: x.at(tick), x2: x.at(tick), y1: top, y2: bottom}),
        svg('text', {x: x.at(tick), y: bottom + 17, 'text-anchor': 'middle'}, formatX(tick))]),
      y.ticks.map(tick => [
        svg('line', {x1: left, x2: right, y1: y.at(tick), y2: y.at(tick)}),
        svg('text', {x: left - 6, y: y.at(tick) + 4, 'text-anchor': 'end'}, formatY(tick))]),
      limit && svg('g', {class: 'limit'},
        svg('line', {x1: left, x2: right, y1: y.at(limit.y), y2: y.at(limit.y)}),
        svg('text', {x: left + 6, y: y.at(limit.y) - 5}, limit.label)),
      lines.map(line => svg('g', {class: seriesClass(line.series)},
        svg('polyline', {points: line.points.map(point => `${x.at(point.x)},${y.at(point.y)}`).join(' ')}),
        line.points.map(dot)))),
  ];
}
