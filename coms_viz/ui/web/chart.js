// Draws Plotly figures that Python has computed. It adds what st.plotly_chart lacks: click and
// lasso together, highlights shared between charts, and redrawing that leaves the camera alone.

shared.charts ??= new Set();
shared.parked ??= new Map(); // charts that are slow to set up and have left the page, oldest first
shared.cameras ??= new Map(); // by name, so that a camera outlives its chart
shared.selections ??= new Map(); // by link name
shared.stops ??= new Map(); // by slider name
shared.queue ??= new Set();

const MOST_SCENES = 12; // each has a WebGL context, and browsers allow 16
const MANY_DOTS = 700;
const TOUCH = matchMedia("(pointer: coarse)");
const EXPAND = { width: 24, height: 24, path: "M2 2h8v3H5v5H2zm12 0h8v8h-3V5h-5zM2 14h3v5h5v3H2zm17 0h3v8h-8v-3h5z" };
const pause = (ms) => new Promise((next) => setTimeout(next, ms));
const painted = () => new Promise(requestAnimationFrame).then(() => pause(0));

// Flat charts are quick, so they are drawn first and together; each surface then gets a turn of
// its own. Charts out of sight wait until they are scrolled to.
shared.schedule ??= (chart) => {
  if (chart) shared.queue.add(chart);
  if (!shared.plotly) return; // setup.js will call again
  shared.drawing ??= (async () => {
    await shared.plotly;
    for (let ready; (ready = [...shared.queue].filter((one) => one.visible)).length; ) {
      const flat = ready.filter((one) => !one.scenes.length);
      if (!flat.length && shared.charts.size > 1 && performance.now() - shared.received < 30) {
        await pause(5); // more of this run's charts may be on their way
        continue;
      }
      for (const one of flat.length ? flat : ready.slice(0, 1)) {
        shared.queue.delete(one);
        await one.draw().catch(console.error);
      }
      await painted();
    }
    shared.drawing = null;
  })();
};

shared.resizing ??= addEventListener("resize", () => shared.charts.forEach(shared.schedule)) ?? true;

// Setting up WebGL is most of a surface's cost, so one that leaves the page is kept while there is room.
function makeRoom() {
  const scenes = () => [...shared.charts, ...shared.parked.values()].reduce((n, one) => n + one.scenes.length, 0);
  for (const [name, chart] of shared.parked) {
    if (scenes() <= MOST_SCENES) return;
    shared.parked.delete(name);
    chart.dispose();
  }
}

// Plotly draws WebGL at twice the resolution, which only a graphics card does cheaply.
function inSoftware() {
  if (shared.software === undefined) {
    const gl = document.createElement("canvas").getContext("webgl");
    const info = gl?.getExtension("WEBGL_debug_renderer_info");
    shared.software = /SwiftShader|llvmpipe|Basic Render/.test(info ? gl.getParameter(info.UNMASKED_RENDERER_WEBGL) : "");
    gl?.getExtension("WEBGL_lose_context")?.loseContext();
  }
  return shared.software;
}

// Every size of type in a figure, times `scale`.
function enlarged(part, scale, isFont = false) {
  if (scale === 1 || typeof part !== "object" || !part) return part;
  if (Array.isArray(part)) return typeof part[0] === "object" ? part.map((entry) => enlarged(entry, scale)) : part;
  const grown = ([key, value]) => [key, isFont && key === "size" ? value * scale : enlarged(value, scale, /font$/.test(key))];
  return Object.fromEntries(Object.entries(part).map(grown));
}

function wrapped(title, letters) {
  const lines = [""];
  const length = (text) => text.replace(/<[^>]*>/g, "").length;
  for (const word of title.match(/(?:<[^>]*>|[^\s<])+/g) ?? []) {
    if (lines.at(-1) && length(`${lines.at(-1)} ${word}`) > letters) lines.push(word);
    else lines.push(`${lines.pop()} ${word}`.trimStart());
  }
  return lines;
}

class Chart {
  scenes = [];

  constructor() {
    this.node = Object.assign(document.createElement("div"), { className: "coms-chart", role: "figure" });
    this.node.onkeydown = (event) => this.turn(event);
    this.node.addEventListener("pointerdown", (event) => this.scenes.length || this.hold(event), true);
    this.watchers = [
      new IntersectionObserver((entries) => {
        this.visible = entries.at(-1).isIntersecting;
        shared.schedule();
      }),
      new ResizeObserver(() => this.drawn && shared.schedule(this)),
    ];
    this.node.ontoggle = () => {
      if (!this.full) this.node.popover = null;
      this.fit();
      this.redraw();
    };
  }

  get full() {
    return this.node.matches(":popover-open");
  }

  // Heights are given for a window 768 pixels high, of which 200 are headings. Type grows less.
  fit() {
    const [width, { layout }] = [this.node.clientWidth, this.figure];
    const room = innerWidth < 1100 ? 1 : Math.min(Math.max((innerHeight - 200) / 568, 0.9), 3.5);
    this.scale = this.full && innerWidth > 700 ? 1.5 : Math.min(Math.max(Math.min(room, innerWidth / 1366), 1) ** 0.6, 1.9);
    let height = innerWidth < 700 && !this.data.tall ? Math.min(this.data.height, 1.15 * width) : this.data.height * room;
    if (layout.images && layout.yaxis?.scaleratio) height = Math.min(height, width * layout.yaxis.scaleratio + layout.margin.t * this.scale);
    this.node.style.height = this.full ? "" : `${Math.round(height)}px`;
  }

  // A redraw would wipe out a lasso that is being drawn, so it waits for the release.
  hold(pressed) {
    const over = new AbortController();
    const release = ({ timeStamp, x, y }) => {
      const clicked = timeStamp - pressed.timeStamp < 300 && Math.hypot(x - pressed.x, y - pressed.y) < 4;
      over.abort();
      setTimeout(() => {
        if (this.held === over) this.held = false;
        if (!this.drawn && this.parent) shared.schedule(this);
      }, clicked ? 0 : 200); // Plotly reports a lasso up to 100 ms later
    };
    this.held = over;
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, release, { capture: true, signal: over.signal });
  }

  toggleFull() {
    if (this.full) return this.node.hidePopover();
    this.node.popover = "auto";
    this.node.showPopover();
  }

  redraw() {
    this.drawn = null;
    shared.schedule(this);
  }

  attach(parent) {
    this.parent = parent;
    parent.append(this.node);
    shared.charts.add(this);
    this.visible = this.node.getBoundingClientRect().top < innerHeight;
    this.watchers.forEach((watcher) => watcher.observe(this.node));
    this.arrived = true;
    return this;
  }

  detach(parent) {
    if (parent !== this.parent) return; // it has moved on already
    this.parent = null;
    this.watchers.forEach((watcher) => watcher.disconnect());
    shared.charts.delete(this);
    shared.queue.delete(this);
    this.node.remove();
    const slow = this.scenes.length || this.node.querySelectorAll(".point").length > MANY_DOTS || this.node.querySelector("canvas");
    if (!slow || shared.parked.has(this.data.name)) this.dispose();
    else shared.parked.set(this.data.name, this);
  }

  async dispose() {
    const canvases = [...this.node.querySelectorAll("canvas")];
    // Emptied, not purged: Plotly's late hover and drag handlers fail on a purged chart.
    if (canvases.length) await Plotly.react(this.node, [], {});
    canvases.forEach((canvas) => canvas.getContext("webgl")?.getExtension("WEBGL_lose_context")?.loseContext());
  }

  update(data, send) {
    const background = getComputedStyle(this.node).getPropertyValue("--st-background-color");
    const dark = background.trim().toLowerCase() !== data.light;
    const changed = data.figure !== this.data?.figure || data.preview !== this.data.preview || dark !== this.dark || data.height !== this.data.height || JSON.stringify(data.extra) !== JSON.stringify(this.data.extra);
    const selectionChanged = data.selection && data.selection.token !== this.data?.selection?.token;
    Object.assign(this, { data, send, dark });
    this.node.ariaLabel = data.alt;
    this.node.dataset.chart = data.name;
    if (changed) {
      const recolour = (colour) => (dark && data.dark[colour]) || colour;
      this.figure = JSON.parse(data.figure.replace(/#[0-9a-f]{6}/g, recolour));
      this.scenes = Object.keys(this.figure.layout).filter((key) => key.startsWith("scene"));
      if (this.scenes.length) this.node.tabIndex = 0;
      this.drawn = null;
      makeRoom();
    }
    if (changed || this.arrived) {
      this.fit();
      shared.received = performance.now();
      shared.schedule(this);
    }
    this.arrived = false;
    if (selectionChanged) this.select(data.selection.points);
  }

  // The traces and layout for a canvas of some size. `title` stands in where the figure has none.
  async compose(width, height, scale, title = "") {
    const selectedpoints = shared.selections.get(this.data.link) ?? null;
    const camera = shared.cameras.get(this.data.camera);
    const { frames = [], data } = this.figure;
    const frame = frames[shared.stops.get(this.data.slider) ?? 0] ?? { data: [], layout: {} };
    const traces = data.map((trace, index) => ({
      ...enlarged({ ...trace, ...frame.data[index] }, scale),
      ...(trace.meta === "linked" && { selectedpoints }),
    }));
    const layout = enlarged({ ...this.figure.layout, ...frame.layout, width, height }, scale);
    const margin = Object.fromEntries(Object.entries(layout.margin).map(([side, size]) => [side, size * scale]));
    const lines = wrapped(layout.title?.text || title, width / (7.4 * scale));
    margin.t += scale * (20 * (lines.length - 1) + 24 * Boolean(title && !layout.title?.text));
    const pad = lines.length > 1 ? { t: 20 * scale, l: 2 } : undefined; // Plotly hangs further lines upward
    Object.assign(layout, { margin, title: { ...layout.title, text: lines.join("<br>"), pad } });
    if (TOUCH.matches && !this.full) layout.dragmode = false; // so that a swipe scrolls the page
    if (camera) this.scenes.forEach((scene) => (layout[scene] = { ...layout[scene], camera }));
    layout.images &&= layout.images.map((image) => (image.source.startsWith("data:") ? image : { ...image, source: shared.address(image.source) }));
    await shared.extras?.compose(this, layout);
    return { traces, layout };
  }

  async draw() {
    if (!this.node.clientWidth) return;
    this.fit();
    const size = [this.node.clientWidth, this.node.clientHeight];
    const choices = [shared.stops.get(this.data.slider), shared.selections.get(this.data.link), shared.cameras.get(this.data.camera)];
    const state = JSON.stringify([choices, size]);
    if (state === this.drawn) return this.announce();
    this.drawn = state;
    const { traces, layout: full } = await this.compose(...size, this.scale);
    if (this.held) return (this.drawn = null);
    const first = !this.node.data;
    if (first && this.scenes.length > 1) {
      await this.react(traces.filter((trace) => !trace.scene), full); // something to read meanwhile
      await painted();
    }
    await this.react(traces, full);
    shared.extras?.drawn(this);
    if (first) this.listen();
  }

  async react(traces, layout) {
    const zoom = layout.xaxis?.fixedrange === false ? ["pan2d", "zoomIn2d", "zoomOut2d", "resetScale2d"] : [];
    const tools = zoom.length && layout.dragmode === "lasso" ? ["lasso2d", ...zoom] : zoom;
    const enlarge = { name: "full", title: "Full screen", icon: EXPAND, click: () => this.toggleFull() };
    // Plotly rebuilds the whole chart, WebGL and all, when its buttons are new objects.
    this.buttons ??= new Map();
    const same = (button) => this.buttons.get(button.name) ?? this.buttons.set(button.name, button).get(button.name);
    const buttons = [...(shared.extras?.buttons(this) ?? []), enlarge].map(same);
    await Plotly.react(this.node, traces, structuredClone(layout), {
      showSendToCloud: false,
      displaylogo: false,
      showTips: false,
      plotGlPixelRatio: traces.some((trace) => trace.scene || trace.type === "scattergl") && inSoftware() ? 1 : 2,
      scrollZoom: Boolean(layout.meta?.rows),
      displayModeBar: TOUCH.matches || "hover",
      modeBarButtons: [[...tools, ...(shared.extras ? [] : ["toImage"]), ...buttons]],
      toImageButtonOptions: { filename: this.data.name, scale: 3 },
    });
    this.announce();
  }

  announce() {
    this.node.dispatchEvent(new Event("coms-drawn", { bubbles: true }));
  }

  listen() {
    shared.extras?.listen(this);
    const report = (event) => this.data.listens && this.send(event);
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
      if (!event?.range && !event?.lassoPoints && !event?.selections?.length) return;
      this.held = false;
      const points = event.points.filter((point) => point.data.meta === "linked");
      if (this.data.link) choose(points.length ? points.map((point) => point.pointIndex) : null);
      else if (event.range) report({ box: [...event.range.x, ...event.range.y] });
      // Plotly's own outline must go, or the next drag inside it would move it and select nothing.
      this.redraw();
    });
    for (const clearing of ["plotly_doubleclick", "plotly_deselect"]) {
      this.node.on(clearing, () => shared.selections.get(this.data.link) && choose(null));
    }
    const cameraIn = (changes) => changes[Object.keys(changes).find((key) => key.endsWith(".camera"))];
    this.node.on("plotly_relayout", (changes) => cameraIn(changes) && this.aim(cameraIn(changes)));
    // A redraw in mid-drag must not undo the drag.
    this.node.on("plotly_relayouting", (changes) => {
      if (cameraIn(changes)) shared.cameras.set(this.data.camera, cameraIn(changes));
    });
  }

  // A thumbnail covers other points, and a click on it means the one that it shows.
  tileAt({ clientX, clientY }) {
    const index = [...this.node.querySelectorAll(".imagelayer image")].findIndex((tile) => {
      const { left, right, top, bottom } = tile.getBoundingClientRect();
      return left < clientX && clientX < right && top < clientY && clientY < bottom;
    });
    return index < 0 ? null : Number(this.node.layout.images[index].name);
  }

  select(points) {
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
}

export default function (component) {
  const { parentElement, data } = component;
  if (parentElement.chart?.parent !== parentElement) {
    parentElement.chart = (shared.parked.get(data.name) ?? new Chart()).attach(parentElement);
    shared.parked.delete(data.name);
  }
  const chart = parentElement.chart;
  chart.update(data, channel(component));
  return () => chart.detach(parentElement);
}
