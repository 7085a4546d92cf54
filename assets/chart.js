// Draws a Plotly figure into a div that outlives it, so that a change repaints only what differs.

function loadPlotly() {
  return (window.plotlyLoaded ??= new Promise((resolve, reject) => {
    const script = document.createElement("script");
    Object.assign(script, { src: "/plotly.min.js", onload: resolve, onerror: reject });
    document.head.append(script);
  }));
}

export default function ({ parentElement, data, setTriggerValue }) {
  const chart = parentElement.querySelector(".chart");
  chart.setAttribute("aria-label", data.description);
  chart.style.height = `${data.height}px`;
  chart.onPick = ({ points }) => setTriggerValue("pick", points[0].pointNumber);
  if (chart.figure !== data.figure) {
    chart.figure = data.figure;
    chart.setAttribute("aria-busy", "true");
    loadPlotly().then(() => draw(chart, data));
  }
  return () => {
    // This also runs before new data arrive, when the chart is still on the page.
    setTimeout(() => chart.isConnected || window.Plotly?.purge(chart));
  };
}

// Plotly compares arrays by identity, so an equal but new one would redraw the whole chart.
function reused(chart, name, part) {
  const text = JSON.stringify(part);
  chart.parts ??= new Map();
  if (chart.parts.get(name)?.text !== text) chart.parts.set(name, { text, part });
  return chart.parts.get(name).part;
}

async function draw(chart, { figure, isClickable }) {
  if (!chart.isConnected || chart.figure !== figure) return;
  const isNew = !chart.data;
  const parsed = JSON.parse(figure);
  parsed.layout.font.family = getComputedStyle(chart).fontFamily;
  const data = reused(chart, "data", parsed.data);
  const parts = Object.entries(parsed.layout);
  const layout = Object.fromEntries(parts.map(([name, part]) => [name, reused(chart, name, part)]));
  await Plotly.react(chart, data, layout, { displayModeBar: false, doubleClick: false });
  if (isNew && chart.data) {
    if (isClickable) chart.on("plotly_click", (event) => chart.onPick(event));
    let width = chart.clientWidth;
    new ResizeObserver(() => {
      const hasChanged = chart.clientWidth && chart.clientWidth !== width;
      width = chart.clientWidth;
      if (hasChanged && chart.data) Plotly.Plots.resize(chart);
    }).observe(chart);
  }
  if (chart.figure === figure) chart.setAttribute("aria-busy", "false");
}
