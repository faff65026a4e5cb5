// Draws the overview's charts and keeps the overview up to date. Every page works without it.
(() => {
  const source = () => document.querySelector('[data-series]');
  if (!source()) return;

  const colour = name => getComputedStyle(document.documentElement).getPropertyValue(name).trim();
  const size = element => ({width: element.clientWidth, height: 140});
  const clock = new Intl.DateTimeFormat([], {hour: '2-digit', minute: '2-digit', hourCycle: 'h23'});
  const compact = new Intl.NumberFormat([], {notation: 'compact', maximumSignificantDigits: 3});
  const axis = more => ({stroke: () => colour('--muted'), grid: {stroke: () => colour('--line'), width: 1}, ticks: {show: false}, ...more});
  const data = element => {
    const columns = JSON.parse(source().dataset.series);
    return [columns[0], columns[element.dataset.chart]];
  };

  const charts = [...document.querySelectorAll('[data-chart]')].map(element => {
    const stroke = () => colour(element.dataset.colour);
    const chart = new uPlot({
      ...size(element),
      padding: [10, 14, 0, 0],
      legend: {show: false},
      cursor: {show: false},
      scales: {y: {range: (_, least, most) => [0, most > 0 ? most * 1.15 : 1]}},
      axes: [
        axis({size: 24, space: 70, values: (_, times) => times.map(time => clock.format(time * 1000))}),
        axis({size: 40, space: 28, values: (_, values) => values.map(value => compact.format(value))}),
      ],
      series: [{}, {stroke, fill: () => stroke() + '22', width: 1.5, points: {show: false}}],
    }, data(element), element);
    new ResizeObserver(() => chart.setSize(size(element))).observe(element);
    return () => chart.setData(data(element));
  });

  async function refresh() {
    const response = await fetch(location.href, {signal: AbortSignal.timeout(15000)});
    if (!response.ok) throw new Error(response.statusText);
    const fresh = new DOMParser().parseFromString(await response.text(), 'text/html');
    for (const part of document.querySelectorAll('[data-live]')) {
      const controls = () => [...document.getElementById(part.id).querySelectorAll('a, button')];
      const name = control => control.href ?? control.form.elements.id.value;
      const focused = controls().includes(document.activeElement) ? name(document.activeElement) : null;
      part.replaceWith(fresh.getElementById(part.id));
      // Someone who uses the keyboard keeps their focus.
      controls().find(control => name(control) === focused)?.focus();
    }
    charts.forEach(redraw => redraw());
  }

  const later = () => setTimeout(async () => {
    if (!document.hidden) {
      document.getElementById('stale').hidden = await refresh().then(() => true, () => false);
    }
    later();
  }, 4000);
  later();
})();
