// A grid of thumbnails. Users' text is only ever set as text.

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const STILLNESS = 1200; // milliseconds without a click or a move, after which cards may change places

export default function (component) {
  const grid = component.parentElement.querySelector(".coms-gallery");
  const send = channel(component);
  grid.redraw = () => draw(grid, component.data, send);
  grid.onpointermove = () => grid.ariaBusy === "true" && hold(grid, STILLNESS);
  grid.onpointerleave = (event) => grid.ariaBusy === "true" && event.pointerType === "mouse" && hold(grid, 0);
  grid.onkeydown = (event) => move(grid, event);
  if (grid.ariaBusy !== "true") grid.redraw();
  return () => grid.watcher?.disconnect();
}

// Tab visits one card and the arrows the others, or a list that grows would never let Tab past it.
function rove(grid, card) {
  for (const control of grid.querySelectorAll("button, input")) control.tabIndex = card.contains(control) ? 0 : -1;
}

function move(grid, event) {
  const [cards, card] = [[...grid.children], event.target.closest("figure")];
  const across = getComputedStyle(grid).gridTemplateColumns.split(" ").length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -across, ArrowDown: across }[event.key];
  const next = card && !event.altKey && !event.metaKey && cards[cards.indexOf(card) + step];
  if (!next) return;
  event.preventDefault();
  rove(grid, next);
  next.querySelector("button")?.focus();
}

// Someone who is marking one card after another must not have them move under the pointer.
function hold(grid, time) {
  Object.assign(grid, { ariaBusy: "true", drawn: null });
  clearTimeout(grid.timer);
  grid.timer = setTimeout(() => {
    grid.ariaBusy = "false";
    grid.redraw();
  }, time);
}

function draw(grid, data, send) {
  const drawn = JSON.stringify(data);
  if (drawn === grid.drawn) return;
  const fresh = data.list !== grid.dataset.list;
  Object.assign(grid, { drawn, asked: false }).dataset.list = data.list;
  const focused = [...grid.querySelectorAll("button, input")].indexOf(document.activeElement);
  grid.style.setProperty("--width", `${data.width}px`);
  grid.style.setProperty("--aspect", data.aspect);
  grid.dataset.gallery = data.name;
  const button = (card, action, label, ...children) => {
    const onclick = ({ currentTarget }) => {
      send({ id: card.id, path: card.hint, action });
      if (action === "open") return;
      for (const other of currentTarget.parentElement.children) other.ariaPressed = other === currentTarget;
      hold(grid, STILLNESS);
    };
    return element("button", { onclick, ariaLabel: `${label} ${card.hint}`, title: card.hint }, ...children);
  };
  const tick = (card) => {
    const onchange = ({ target }) => {
      send({ id: card.id, path: card.hint, action: target.checked ? "tick" : "untick" });
      hold(grid, STILLNESS);
    };
    const ariaLabel = `Select ${card.hint}`;
    return element("input", { type: "checkbox", className: "tick", checked: card.ticked, ariaLabel, onchange });
  };
  grid.replaceChildren(
    ...data.cards.map((card) => {
      const picture = card.source
        ? element("img", { loading: "lazy", src: card.source.startsWith("data:") ? card.source : shared.address(card.source), alt: card.hint })
        : element("div", { className: "missing" }, "unreadable");
      const lines = card.lines.map((line, index) => element("div", { className: index ? "detail" : "lead" }, line));
      if (card.tag) lines.push(element("div", { className: "detail tag", style: `--colour: ${card.tag[1]}` }, card.tag[0]));
      const actions = data.actions.map(([action, label]) => button(card, action, label, label));
      return element(
        "figure",
        { className: card.chosen ? "chosen" : card.tinted ? "tinted" : "" },
        data.verb ? button(card, "open", data.verb, picture) : picture,
        ...(typeof card.ticked === "boolean" ? [tick(card)] : []),
        element("figcaption", {}, ...lines, element("div", { className: "actions" }, ...actions)),
      );
    }),
  );
  grid.querySelectorAll("button, input")[focused]?.focus({ preventScroll: true });
  rove(grid, grid.querySelector("figure:focus-within") ?? grid.querySelector(".chosen") ?? grid.firstChild);
  if (fresh) grid.scrollTop = 0;
  // It reaches down to the window's edge, leaves room for its downloads, and asks for more in good time.
  grid.onscroll = () => {
    if (!data.more || grid.asked || grid.scrollTop + 1.5 * grid.clientHeight < grid.scrollHeight) return;
    grid.asked = true;
    send({ action: "more" });
  };
  grid.fit = () => {
    const room = innerWidth < 700 ? 0.7 * innerHeight : innerHeight - grid.getBoundingClientRect().top - shared.scrolled() - 56;
    grid.style.maxHeight = `${Math.max(room, 0.35 * innerHeight)}px`;
    if (grid.clientHeight) grid.onscroll();
  };
  requestAnimationFrame(grid.fit);
  grid.watcher ??= new ResizeObserver(() => requestAnimationFrame(() => grid.fit()));
  for (const node of [grid, document.body]) grid.watcher.observe(node);
}
