"use strict";
// Fills the page from its data. Text goes in as text nodes, never as markup.

function element(tag, content, className = "") {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...[content].flat());
  return node;
}

// In the order of heatfold::Mark.
const MARKS = [
  { mode: "lines", dash: "solid" },
  { mode: "lines", dash: "dash" },
  { mode: "lines", dash: "dot" },
  { mode: "markers" },
  { mode: "lines+markers", dash: "solid" },
];

function seriesTrace({ name, x, y, low, high, mark, color }) {
  const crowded = x.length > 150;
  return {
    x,
    y,
    name: plain(name),
    showlegend: name !== "",
    mode: MARKS[mark].mode,
    line: { color, dash: MARKS[mark].dash, width: 2 },
    marker: { color, size: crowded ? 4 : 7, opacity: crowded ? 0.55 : 1 },
    error_y: {
      visible: low.length > 0,
      array: high.map((end, i) => end - y[i]),
      arrayminus: low.map((end, i) => y[i] - end),
      color,
      thickness: 1,
      width: 2,
    },
  };
}

// Over a few decades, ticks stand at 1, 2 and 5 and are written in full.
function logTicks(values) {
  const logs = ascending(values.map(Math.log10).filter(Number.isFinite));
  const decades = logs.at(-1) - logs[0];
  if (decades > 2.5) return { dtick: Math.ceil(decades / 8) };
  return { tickformat: "~g", minorloglabels: "complete", dtick: decades > 0.7 ? "D2" : undefined };
}

function chartAxis(label, logarithmic, values) {
  return {
    title: { text: plain(label), standoff: 8 },
    type: logarithmic ? "log" : "linear",
    ...(logarithmic && logTicks(values)),
    exponentformat: "power",
    gridcolor: "#eceff2",
    linecolor: "#aab2bd",
    zerolinecolor: "#aab2bd",
    automargin: true,
  };
}

function drawChart(plot, chart) {
  const layout = {
    font: { family: FONT, size: 12, color: "#3b4554" },
    margin: { l: 56, r: 10, t: 14, b: 46 },
    xaxis: chartAxis(chart.xLabel, chart.logX, chart.series.flatMap(({ x }) => x)),
    yaxis: chartAxis(chart.yLabel, chart.logY, chart.series.flatMap(({ y }) => y)),
    legend: { orientation: "h", x: 0, y: 1.01, yanchor: "bottom" },
    hovermode: "closest",
  };
  return Plotly.newPlot(plot, chart.series.map(seriesTrace), layout, PLOT_CONFIG);
}

function tableSection({ title, header, rows }) {
  const line = (tag, cells) => element("tr", cells.map((cell) => element(tag, cell)));
  const lines = [line("th", header), ...rows.map((row) => line("td", row))];
  return element("section", [element("h2", title), element("table", lines)]);
}

async function drawReport(report) {
  document.title = byId("title").textContent = report.title;
  byId("summary").textContent = report.summary;
  for (const [name, value] of report.facts) {
    byId("facts").append(element("div", [element("dt", name), element("dd", value)]));
  }
  byId("warnings").append(...report.warnings.map((warning) => element("li", warning)));
  byId("tables").append(...report.tables.map(tableSection));

  // Every section is in place before any is drawn, so that each plot knows its width.
  const plots = report.charts.map(({ title, caption }) => {
    const plot = element("div", [], "plot");
    const parts = [element("h2", title), plot, element("p", caption, "caption")];
    byId("charts").append(element("section", parts));
    return plot;
  });
  if (report.cloud) await drawCloud(report.cloud);
  await Promise.all(plots.map((plot, i) => drawChart(plot, report.charts[i])));
  document.body.dataset.drawn = "true";
}

drawReport(JSON.parse(byId("data").textContent));
