// The files of this folder are joined into one script. A view turns a command's JSON into elements.

addEventListener('DOMContentLoaded', () => {
  const views = {profile: drawProfile, tune: drawTune, rules: drawRules, sweep: drawSweep, load: drawLoad, launch: drawLaunch};
  const {kind, version, data} = JSON.parse(document.getElementById('data').textContent);
  const main = fill(document.querySelector('main'), {}, [
    views[kind](data),
    html('footer', {}, `warpool ${version}. Device time is an estimate from a model, not a measurement.`),
  ]);
  document.title = `${main.querySelector('h1').textContent} – warpool`;
});
