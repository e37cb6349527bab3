// Elements and number formats. Text only ever enters the page as text nodes and attribute values.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name !== 'style') node.setAttribute(name, value);
    else for (const property in value) node.style.setProperty(property, value[property]);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) node.append(child);
  return node;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

const section = (title, note, ...content) =>
  html('section', {}, html('h2', {}, title), html('p', {}, note), content);
const listSection = (title, style, lines) =>
  lines.length > 0 && section(title, '', html('ul', {class: style}, lines.map(line => html('li', {}, line))));
const columns = (...sections) => html('div', {class: 'columns'}, sections);

// Each figure is [label, value, note].
const figures = list => html('div', {class: 'figures'}, list.map(([label, value, note]) =>
  html('div', {}, html('small', {}, label), html('b', {}, value), html('small', {}, note))));

const tableRow = (cells, tag = 'td') => html('tr', {}, cells.map(cell => html(tag, {}, cell)));
const table = (heads, rows, attributes = {}) => html('table', attributes,
  html('thead', {}, tableRow(heads, 'th')), html('tbody', {}, rows.map(row => tableRow(row))));

const largest = values => values.reduce((a, b) => Math.max(a, b), -Infinity);
const smallest = values => values.reduce((a, b) => Math.min(a, b), Infinity);
const distinct = values => [...new Set(values)].sort((a, b) => a - b);

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

const wholeNumbers = new Intl.NumberFormat('en', {maximumFractionDigits: 0});
const threeDigits = new Intl.NumberFormat('en', {minimumSignificantDigits: 3, maximumSignificantDigits: 3});

function formatNumber(value) {
  if (!Number.isFinite(value)) return '–';
  return (Math.abs(value) >= 100 || Number.isInteger(value) ? wholeNumbers : threeDigits).format(value);
}

function formatTime(us) {
  if (!Number.isFinite(us)) return '–';
  const [scale, unit] = [[1e6, 's'], [1e3, 'ms'], [1, 'µs']].find(([least]) => us >= least) ?? [1e-3, 'ns'];
  return `${formatNumber(us / scale)}\u00a0${unit}`;
}

const formatRate = rate => Number.isFinite(rate) ? `${formatNumber(rate)}/s` : '–';
const formatRatio = ratio => Number.isFinite(ratio) ? `${ratio.toFixed(2)}×` : '–';
const countOf = (count, noun) => `${formatNumber(count)} ${noun}${count === 1 ? '' : 's'}`;

function formatValue(key, value) {
  if (Array.isArray(value?.[0])) return value.join(':');
  if (value?.constructor !== Object) return value;
  const names = Object.keys(value);
  // A calibration's constants would fill the page's head.
  if (key === 'constants' && names.length > 6) return `{${names.filter(name => name !== 'ranges').length} given}`;
  return `{${formatPairs(value)}}`;
}

const formatPairs = map => Object.entries(map ?? {}).filter(([, value]) => value !== undefined)
  .map(([key, value]) => `${key}=${formatValue(key, value)}`).join(' ');
