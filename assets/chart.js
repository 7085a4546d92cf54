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

async function draw(chart, { figure, isClickable }) {
  if (!chart.isConnected || chart.figure !== figure) return;
  const isNew = !chart.data;
  const { data, layout } = JSON.parse(figure);
  layout.font.family = getComputedStyle(chart).fontFamily;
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
