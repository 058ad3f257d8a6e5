// <data-chart> draws the JSON in its data-spec. As a custom element, it survives any htmx swap.
const darkMode = matchMedia("(prefers-color-scheme: dark)");
const DAY = 86_400_000;

function numberFormat(format) {
  const options = { percent: { style: "percent", maximumFractionDigits: 1 } }[format];
  return new Intl.NumberFormat(undefined, options ?? { maximumFractionDigits: 2 }).format;
}

function timeFormat(times) {
  const span = Math.max(...times) - Math.min(...times);
  const day = span > DAY ? { month: "short", day: "numeric" } : {};
  const hour = span < 6 * DAY ? { hour: "numeric", minute: "2-digit" } : {};
  const { timeZone } = document.documentElement.dataset;
  return new Intl.DateTimeFormat(undefined, { ...day, ...hour, timeZone }).format;
}

class DataChart extends HTMLElement {
  async connectedCallback() {
    await import("../vendor/chart.min.js");
    if (!this.isConnected) return;
    darkMode.addEventListener("change", this.draw);
    this.draw();
  }

  disconnectedCallback() {
    darkMode.removeEventListener("change", this.draw);
    this.chart?.destroy();
  }

  // A canvas cannot resolve light-dark() itself.
  colour(token) {
    this.style.color = `var(--${token})`;
    return getComputedStyle(this).color;
  }

  draw = () => {
    const { type, series, x = {}, y = {} } = JSON.parse(this.dataset.spec);
    const toX = x.format === "time" ? Date.parse : (value) => value;
    const xs = series.flatMap(({ points }) => points.map(([value]) => toX(value)));
    const named = typeof xs[0] === "string";
    const showX = named ? String : x.format === "time" ? timeFormat(xs) : numberFormat(x.format);
    const showY = numberFormat(y.format);
    const categories = named || type === "bar";

    const datasets = series.map(({ label, points, tone, dashed }, index) => {
      const colour = this.colour(tone ?? `series-${(index % 5) + 1}`);
      const place = (value) => (categories ? showX(toX(value)) : toX(value));
      return {
        label,
        data: points.map(([value, height, name]) => ({ x: place(value), y: height, name })),
        borderColor: colour,
        backgroundColor: colour,
        borderWidth: type === "line" ? 2 : 0,
        borderDash: dashed ? [5, 4] : [],
        borderRadius: 3,
        maxBarThickness: 44,
        pointRadius: type === "scatter" ? 5 : points.length < 3 ? 3 : 0,
        cubicInterpolationMode: "monotone",
      };
    });
    const axis = ({ label, min, max }) => ({
      min, max,
      title: { display: Boolean(label), text: label },
      border: { display: false },
      grid: { color: this.colour("line"), drawTicks: false },
    });
    const ticks = { padding: 8, maxRotation: 0, autoSkipPadding: 16 };
    const scales = {
      x: { ...axis(x), type: categories ? "category" : "linear", ticks: { ...ticks } },
      y: { ...axis(y), ticks: { ...ticks, maxTicksLimit: 6, callback: (value) => showY(value) } },
    };
    if (!categories) scales.x.ticks.callback = (value) => showX(value);
    // Shares that differ by a hair would otherwise fill the axis, with every tick at 100%.
    if (y.format === "percent") scales.y.suggestedMin = 0.9;
    if (new Set(xs).size === 1) scales.x.offset = true;
    if (type !== "scatter") Object.assign(scales.x, { grid: { display: false }, bounds: "data" });

    const tooltip = {
      callbacks: {
        title: ([{ raw }]) => (categories ? raw.x : showX(raw.x)),
        label: ({ raw, dataset }) => `${raw.name ?? dataset.label}: ${showY(raw.y)}`,
      },
    };
    const swatches = { usePointStyle: true, pointStyle: "circle", boxHeight: 7 };
    const legend = { display: series.length > 1, align: "end", labels: swatches };
    Chart.defaults.color = this.colour("muted");
    Chart.defaults.font.family = getComputedStyle(this).fontFamily;
    this.chart?.destroy();
    this.replaceChildren(document.createElement("canvas"));
    this.chart = new Chart(this.firstChild, {
      type,
      data: { datasets },
      options: {
        scales,
        animation: false,
        maintainAspectRatio: false,
        interaction: { mode: "nearest", axis: type === "scatter" ? "xy" : "x", intersect: false },
        plugins: { legend, tooltip },
      },
    });
  };
}

customElements.define("data-chart", DataChart);
