// Joins what `extras/` adds to charts: saving, tooltips, faces and the map's pictures.

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const address = (path) => shared.address(path);
const isMap = (chart) => Boolean(chart.figure.layout.meta?.rows);

function showTip(parts, { clientX, clientY }) {
  shared.tip ??= element("div", { className: "coms-tip", popover: "manual" });
  shared.tip.replaceChildren(...parts);
  document.querySelector(".coms-chart")?.parentElement.append(shared.tip); // where the theme's colours are known
  if (!parts.length) return shared.tip.remove();
  shared.tip.showPopover();
  const { width, height } = shared.tip.getBoundingClientRect();
  const left = clientX + 16 + width > innerWidth ? clientX - 16 - width : clientX + 16;
  shared.tip.style.inset = `${Math.min(clientY + 16, innerHeight - height - 4)}px auto auto ${Math.max(left, 0)}px`;
}

shared.extras ??= {
  drawn: placeFaces,
  compose: (chart, layout) => isMap(chart) && furnish(chart, layout),
  buttons: (chart) => chart.data.preview ? [] : [
    { name: "png", title: "Download plot as a PNG", icon: Plotly.Icons.camera, click: () => save(chart, "png") },
    ...(chart.scenes.length ? [] : [{ name: "svg", title: "Download as SVG", icon: Plotly.Icons.disk, click: () => save(chart, "svg") }]),
  ],
  listen(chart) {
    let hovered;
    chart.node.on("plotly_relayout", (changes) => isMap(chart) && zoomed(chart, changes));
    chart.node.on("plotly_hover", async ({ points: [point], event }) => {
      hovered = point;
      const ofDimensions = ["pairs", "bins"].includes(point.data.meta);
      const parts = isMap(chart) ? await photoTip(chart, point, event) : ofDimensions ? dimensionTip(point) : [];
      if (hovered === point && event) showTip(parts, event);
    });
    const hide = () => shared.tip?.remove((hovered = null));
    chart.node.on("plotly_unhover", hide);
    for (const gesture of ["pointerleave", "pointerdown"]) chart.node.addEventListener(gesture, hide);
  },
};

export default function ({ data }) {
  if ("dimensions" in data) shared.dimensions = data.dimensions;
}
