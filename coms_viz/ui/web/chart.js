// Draws Plotly figures that Python has computed. It adds what st.plotly_chart lacks: click and
// lasso together, highlights shared between charts, and redrawing that leaves the camera alone.

const shared = (window.comsViz ??= {});
shared.charts ??= new Set();
shared.cameras ??= new Map(); // by chart key, so that a camera outlives its chart
shared.selections ??= new Map(); // by link name
shared.stops ??= new Map(); // by slider name
shared.queue ??= new Set();

function loadPlotly(src) {
  shared.plotly ??= new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  });
  return shared.plotly;
}

// Flat charts are drawn together and at once; each surface then gets a turn of its own.
// Charts out of sight wait until they are scrolled to.
shared.schedule ??= (chart) => {
  if (chart) shared.queue.add(chart);
  shared.drawing ??= (async () => {
    await shared.plotly;
    for (let ready; (ready = [...shared.queue].filter((one) => one.visible)).length; ) {
      const flat = ready.filter((one) => !one.scenes.length);
      for (const one of flat.length ? flat : ready.slice(0, 1)) {
        shared.queue.delete(one);
        await one.draw().catch(console.error);
      }
      await new Promise((next) => requestAnimationFrame(() => setTimeout(next)));
    }
    shared.drawing = null;
  })();
};

class Chart {
  constructor(parent) {
    this.node = Object.assign(document.createElement("div"), { className: "coms-chart" });
    parent.append(this.node);
    shared.charts.add(this);
    const box = this.node.getBoundingClientRect();
    this.visible = box.top < innerHeight;
    this.watchers = [
      new IntersectionObserver((entries) => {
        this.visible = entries.at(-1).isIntersecting;
        shared.schedule();
      }),
      new ResizeObserver(() => this.width && this.width !== this.node.clientWidth && shared.schedule(this)),
    ];
    this.watchers.forEach((watcher) => watcher.observe(this.node));
    this.node.onkeydown = (event) => this.turn(event);
  }

  update(data, send) {
    const background = getComputedStyle(this.node).getPropertyValue("--st-background-color");
    const dark = background.trim().toLowerCase() !== data.light;
    const changed = data.figure !== this.data?.figure || dark !== this.dark || data.height !== this.data.height;
    const selectionChanged = data.selection && data.selection.token !== this.data?.selection?.token;
    Object.assign(this, { data, send, dark });
    this.node.style.height = `${data.height}px`;
    this.node.dataset.chart = data.name;
    this.node.setAttribute("aria-label", data.alt);
    this.node.setAttribute("role", "figure");
    if (changed) {
      const recolour = (colour) => (dark && data.dark[colour]) || colour;
      this.figure = JSON.parse(data.figure.replace(/#[0-9a-f]{6}/g, recolour));
      this.scenes = Object.keys(this.figure.layout).filter((key) => key.startsWith("scene"));
      if (this.scenes.length) this.node.tabIndex = 0;
      this.node.dataset.ready = "false";
      shared.schedule(this);
    }
    if (selectionChanged) this.select(data.selection.points);
  }

  async draw() {
    if (!this.node.isConnected || !this.node.clientWidth) return;
    const { frames = [], data, layout } = this.figure;
    const frame = frames[shared.stops.get(this.data.slider) ?? 0] ?? { data: [], layout: {} };
    const selectedpoints = shared.selections.get(this.data.link) ?? null;
    const traces = data.map((trace, index) => ({
      ...trace,
      ...frame.data[index],
      ...(trace.meta === "linked" && { selectedpoints }),
    }));
    this.width = this.node.clientWidth;
    const full = structuredClone({ ...layout, ...frame.layout, width: this.width, height: this.data.height });
    const camera = shared.cameras.get(this.data.camera);
    if (camera) this.scenes.forEach((scene) => (full[scene].camera = structuredClone(camera)));
    const zoom = layout.xaxis?.fixedrange === false ? ["zoom2d", "resetScale2d"] : [];
    const tools = zoom.length && layout.dragmode === "lasso" ? ["lasso2d", ...zoom] : zoom;
    const first = !this.node.data;
    await Plotly.react(this.node, traces, full, {
      showSendToCloud: false,
      displaylogo: false,
      showTips: false,
      scrollZoom: false,
      modeBarButtons: [["toImage", ...tools]],
      toImageButtonOptions: { filename: this.data.name, scale: 3 },
    });
    if (first) this.listen();
    this.node.dataset.ready = String(!shared.queue.has(this));
    this.node.dispatchEvent(new Event("coms-drawn", { bubbles: true }));
  }

  listen() {
    const report = (event) => this.data.listens && this.send("event", event);
    const choose = (points) => {
      if (this.data.link) this.select(points);
      report({ points });
    };
    this.node.on("plotly_click", ({ points: [point], event }) => {
      if (point.data.type === "heatmap") report({ cell: point.pointIndex });
      else if (point.data.meta !== "linked") return;
      else if (this.data.opens) report({ open: this.tileAt(event) ?? point.pointIndex });
      else choose([point.pointIndex]);
    });
    this.node.on("plotly_selected", (event) => {
      if (event?.range) {
        report({ box: [...event.range.x, ...event.range.y] });
        shared.schedule(this);
      } else if (event?.lassoPoints) {
        const points = event.points.filter((point) => point.data.meta === "linked");
        choose(points.length ? points.map((point) => point.pointIndex) : null);
      }
    });
    this.node.on("plotly_doubleclick", () => this.data.link && choose(null));
    this.node.on("plotly_relayout", (changes) => {
      const moved = Object.keys(changes).find((key) => key.endsWith(".camera"));
      if (moved) this.aim(changes[moved]);
    });
    // A redraw in mid-drag must not undo the drag.
    this.node.on("plotly_relayouting", (changes) => {
      const moved = Object.keys(changes).find((key) => key.endsWith(".camera"));
      if (moved) shared.cameras.set(this.data.camera, changes[moved]);
    });
  }

  // A thumbnail covers other points, and a click on it means the one that it shows.
  tileAt({ clientX, clientY }) {
    const index = [...this.node.querySelectorAll(".imagelayer image")].findIndex((tile) => {
      const { left, right, top, bottom } = tile.getBoundingClientRect();
      return left < clientX && clientX < right && top < clientY && clientY < bottom;
    });
    return index < 0 ? null : Number(this.figure.layout.images[index].name);
  }

  select(points) {
    if (JSON.stringify(points) === JSON.stringify(shared.selections.get(this.data.link) ?? null)) return;
    shared.selections.set(this.data.link, points);
    for (const chart of shared.charts) if (chart.data?.link === this.data.link) shared.schedule(chart);
  }

  aim(camera) {
    shared.cameras.set(this.data.camera, camera);
    for (const chart of shared.charts) if (chart.data?.camera === this.data.camera) shared.schedule(chart);
  }

  turn(event) {
    const step = { ArrowLeft: [0.2, 0], ArrowRight: [-0.2, 0], ArrowUp: [0, 0.2], ArrowDown: [0, -0.2] }[event.key];
    if (!step || !this.scenes.length) return;
    event.preventDefault();
    const camera = shared.cameras.get(this.data.camera) ?? this.figure.layout[this.scenes[0]].camera;
    const [{ x, y, z }, cos, sin] = [camera.eye, Math.cos(step[0]), Math.sin(step[0])];
    this.aim({ ...camera, eye: { x: x * cos - y * sin, y: x * sin + y * cos, z: z + step[1] } });
  }

  remove() {
    this.watchers.forEach((watcher) => watcher.disconnect());
    shared.charts.delete(this);
    shared.queue.delete(this);
    // Browsers allow 16 WebGL contexts, and are slow to reclaim those that are merely dropped.
    // The delay lets Plotly's throttled handlers finish first.
    this.node.remove();
    setTimeout(() => {
      const canvases = [...this.node.querySelectorAll("canvas")];
      window.Plotly?.purge(this.node);
      canvases.forEach((canvas) => canvas.getContext("webgl")?.getExtension("WEBGL_lose_context")?.loseContext());
    }, 250);
  }
}

export default function ({ parentElement, data, setTriggerValue }) {
  loadPlotly(data.plotly);
  if (!parentElement.chart?.node.isConnected) {
    parentElement.chart?.remove();
    parentElement.chart = new Chart(parentElement);
  }
  const chart = parentElement.chart;
  chart.update(data, setTriggerValue);
  return () => chart.remove();
}
