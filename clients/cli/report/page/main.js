// The files of this folder are joined into one script. A view turns a command's JSON into elements.

const describeSkipped = entry => entry.reason ? `${entry.place}: case ${entry.id}: ${entry.reason}` : entry;

addEventListener('DOMContentLoaded', () => {
  const views = {profile: drawProfile, tune: drawTune, rules: drawRules, sweep: drawSweep, load: drawLoad, launch: drawLaunch};
  const {kind, version, data} = JSON.parse(document.getElementById('data').textContent);
  const main = fill(document.querySelector('main'), {}, [
    views[kind](data),
    listSection('Skipped', 'bad', (data.skipped ?? []).map(describeSkipped)),
    listSection('Notes', '', data.notes ?? []),
    html('footer', {}, `warpool ${version}. Device time is an estimate from a model, not a measurement.`),
  ]);
  document.title = `${main.querySelector('h1').textContent} – warpool`;
});
