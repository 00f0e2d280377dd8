// The review queue. The server sends a few cards ahead, so the next one shows at once, and each
// answer names the card that was on screen. Users' text is only ever set as text.

const GLANCE = 400; // milliseconds for which a card that replaced another unasked takes no answer
const RESEND = 2000;
const MOST_OFFERED = 12;

function node(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child || child === 0));
  return made;
}

export default function (component) {
  const { data, parentElement } = component;
  if (!parentElement.querySelector(".coms-queue")) parentElement.append(node("div", { className: "coms-queue" }));
  if (shared.desk?.name !== data.name || !shared.desk.root.isConnected)
    shared.desk = { name: data.name, pictures: new Map(), pending: [], card: null, since: 0 };
  const desk = shared.desk;
  desk.root = parentElement.querySelector(".coms-queue");
  desk.data = data;
  desk.send = channel(component);
  for (const [name, picture] of Object.entries(data.pictures)) desk.pictures.set(name, picture);
  const waited = desk.pending.some(({ action }) => action === "undo" || action === "redo");
  desk.pending = desk.pending.filter(({ serial }) => serial > data.answered);
  keepPictures(desk);
  choose(desk, waited);
  draw(desk);

  removeEventListener("keydown", shared.deskKeys, true);
  shared.deskKeys = (event) => desk.root.isConnected && press(desk, event);
  addEventListener("keydown", shared.deskKeys, true);
  window.onbeforeunload = (event) => {
    if (desk.root.isConnected && unsaved(desk)) event.preventDefault();
  };
  clearInterval(shared.deskTimer);
  shared.deskTimer = setInterval(() => {
    if (!desk.root.isConnected || !desk.pending.length || shared.running?.()) return;
    desk.send({ action: "again" });
  }, RESEND);
}

function unsaved(desk) {
  return desk.pending.filter(({ action }) => ["label", "drop", "keep"].includes(action)).length;
}

function namesOf(card) {
  return [...card.members.map(({ picture }) => picture), ...card.beside.flatMap(([, names]) => names)];
}

function keepPictures(desk) {
  const needed = new Set(desk.data.cards.flatMap((card) => [...namesOf(card), card.heat]).filter(Boolean));
  const lacking = [...needed].some((name) => !desk.pictures.has(name));
  if (lacking && !desk.pending.some(({ action }) => action === "pictures")) tell(desk, { action: "pictures" });
  if (desk.pictures.size > 400) for (const name of desk.pictures.keys()) needed.has(name) || desk.pictures.delete(name);
}

// The card in view stays for as long as it stands. One about a file just decided must wait.
function choose(desk, asked) {
  const { cards, turn } = desk.data;
  const touched = new Set(desk.pending.flatMap(({ paths }) => paths));
  const ready = cards.filter(
    (card) => !card.members.some(({ path }) => touched.has(path)) && namesOf(card).every((name) => desk.pictures.has(name)),
  );
  const before = desk.card;
  const card = (turn === desk.turn && ready.find(({ id }) => id === before?.id)) || ready[0] || null;
  const paths = (one) => JSON.stringify([one?.id, one?.suggested, one?.members.map(({ path }) => path)]);
  if (paths(card) !== paths(before)) {
    desk.marked = new Set(card?.members.filter(({ keep }) => keep).map(({ path }) => path));
    desk.typed = null;
    desk.since = before && !asked && turn === desk.turn ? performance.now() : -GLANCE;
  }
  Object.assign(desk, { card, turn });
}

function tell(desk, event, paths = []) {
  desk.send(event);
  desk.pending.push({ serial: shared.serial, action: event.action, paths });
}

function answer(desk, action, label) {
  const { card } = desk;
  const turning = desk.pending.some((one) => one.action === "undo" || one.action === "redo");
  if (action === "undo" || action === "redo") tell(desk, { action });
  else if (!card || turning || performance.now() - desk.since < GLANCE) return;
  else {
    tell(desk, { action, label, id: card.id, marked: [...desk.marked] }, card.members.map(({ path }) => path));
    choose(desk, true);
  }
  draw(desk);
}

// Each is a key, a title, and what it does. The first is what the finding proposes.
function choices(desk) {
  const { card, marked } = desk;
  if (!card) return [];
  const act = (...answered) => () => answer(desk, ...answered);
  const picking = () => {
    desk.typed = "";
    desk.offer = 0;
    draw(desk);
  };
  const others = card.members.length - marked.size;
  const dropping = !card.group ? "Drop" : !marked.size ? "Drop all" : others ? `Keep ${marked.size}, drop ${others}` : "Keep all";
  return [
    card.suggested && ["a", `Accept: ${card.suggested}`, act("label", card.suggested)],
    [card.suggested ? "d" : card.group ? "ad" : "da", dropping, act("drop")],
    (!card.group || others > 0) && ["k", card.group ? "Keep all" : card.given ? `Keep as ${card.given}` : "Keep", act("keep")],
    card.group && !others && ["k", "", act("keep")],
    marked.size > 0 && ["r", card.group ? "Relabel the kept…" : "Relabel…", picking],
    ["s", "Skip", act("skip")],
  ].filter(Boolean);
}

function numbered(desk) {
  const { card, marked, data } = desk;
  const toggle = (path) => () => {
    marked.delete(path) || marked.add(path);
    draw(desk);
  };
  if (card?.group) return card.members.map(({ path }) => toggle(path));
  return card?.kind === "unlabelled" ? data.classes.slice(0, 9).map((name) => () => answer(desk, "label", name)) : [];
}

function press(desk, event) {
  if (event.target.closest?.("input:not([type=checkbox]), textarea, select, [role=dialog], [role=listbox]") || event.altKey) return;
  const key = event.key.toLowerCase();
  const history = { z: event.shiftKey ? "redo" : "undo", y: "redo" }[key];
  if (key.length !== 1 || ((event.ctrlKey || event.metaKey) && !history)) return;
  const act = history
    ? () => answer(desk, history)
    : (choices(desk).find(([keys]) => keys.includes(key))?.[2] ?? numbered(desk)[Number(key) - 1]);
  if (!act) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  if (!event.repeat) act(); // a held key would answer cards unseen
}

function button(key, title, onclick, more = {}) {
  return node("button", { onclick, ariaKeyShortcuts: key, ...more }, key && node("kbd", { ariaHidden: "true" }, key.toUpperCase()), title);
}

function picture(desk, name, alt) {
  const src = desk.pictures.get(name);
  return src ? node("img", { src, alt, decoding: "sync" }) : node("div", { className: "missing" }, "unreadable");
}

function evidenceMap(desk, card) {
  const heat = desk.pictures.get(card.heat);
  const canvas = node("canvas", { width: heat?.[0].length ?? 1, height: heat?.length ?? 1 });
  const paint = (value) => [...(value > 0 ? [255, 140, 0] : [30, 110, 255]), 200 * Math.abs(value)];
  if (heat) canvas.getContext("2d").putImageData(new ImageData(new Uint8ClampedArray(heat.flat().flatMap(paint)), canvas.width), 0, 0);
  const caption = heat ? `Orange speaks for ${card.suggested}, blue for ${card.given}.` : "No evidence map yet.";
  const layers = node("div", { className: "frame" }, picture(desk, card.members[0].picture, "The evidence map"), canvas);
  return node("figure", { className: `evidence ${heat ? "ready" : ""}` }, layers, node("figcaption", {}, caption));
}

function stage(desk, card) {
  const figures = card.members.map((member, index) => {
    const kept = desk.marked.has(member.path);
    const shown = picture(desk, member.picture, member.path);
    const figure = node(
      "figure",
      { className: card.group ? (kept ? "member kept" : "member spare") : "member" },
      card.group
        ? node("button", { className: "frame", ariaPressed: kept, ariaLabel: `Keep ${member.path}`, onclick: numbered(desk)[index] }, shown)
        : node("div", { className: "frame" }, shown),
      node(
        "figcaption",
        {},
        node("strong", {}, card.group && index < 9 && node("kbd", {}, index + 1), card.group && (kept ? "Keep: " : "Drop: "), member.label),
        node("div", {}, member.path),
        node("div", {}, member.size),
      ),
    );
    figure.dataset.path = member.path;
    return figure;
  });
  const sides = card.beside.map(([title, names]) =>
    node("aside", {}, node("div", {}, title), ...names.map((name) => picture(desk, name, title))),
  );
  if (card.kind === "labels") figures.push(evidenceMap(desk, card));
  return node("div", { className: "stage" }, sides.length > 1 && sides[0], node("div", { className: "row" }, ...figures), sides.at(-1));
}

function picker(desk) {
  const list = node("div", { className: "answers" });
  const offered = () => {
    const typed = desk.typed.trim();
    const rank = (name) => (name === typed ? -1 : name.toLowerCase().indexOf(typed.toLowerCase()));
    const known = desk.data.classes.filter((name) => name.toLowerCase().includes(typed.toLowerCase()));
    known.sort((one, other) => rank(one) - rank(other));
    return [...known.slice(0, MOST_OFFERED), ...(typed && !known.includes(typed) ? [typed] : [])];
  };
  const title = (name) => (desk.data.classes.includes(name) ? name : `New class: ${name}`);
  const offers = () => [
    ...offered().map((name, at) => button("", title(name), () => answer(desk, "label", name), { className: at === desk.offer ? "first" : "" })),
    button("esc", "Cancel", close),
  ];
  const close = () => {
    desk.typed = null;
    draw(desk);
  };
  const refill = () => {
    while (input.nextSibling) input.nextSibling.remove();
    input.after(...offers());
  };
  const input = node("input", {
    value: desk.typed,
    placeholder: "Type a class, then Enter",
    ariaLabel: "Class",
    oninput: () => {
      Object.assign(desk, { typed: input.value, offer: 0 });
      refill();
    },
    onkeydown: (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      const names = offered();
      if (event.key === "Escape") close();
      else if (event.key === "Enter" && !event.isComposing && names.length) answer(desk, "label", names[desk.offer]);
      else if (step && names.length) {
        desk.offer = (desk.offer + step + names.length) % names.length;
        refill();
      }
    },
  });
  list.append(input, ...offers());
  return list;
}

function draw(desk) {
  const { root, card, data, pending } = desk;
  const made = unsaved(desk);
  const left = Math.max(data.left - made, card ? 1 : 0);
  const picking = card && desk.typed !== null;
  const part = (name, state, make) => {
    const place = root.querySelector(`:scope > .${name}`) ?? root.appendChild(node("div", { className: name }));
    if (place.state === (state = JSON.stringify(state))) return false; // a click in progress must keep its button
    place.state = state;
    place.replaceChildren(...make().filter(Boolean));
    return true;
  };
  const marks = [...(desk.marked ?? [])];
  root.ariaBusy = pending.length > 0;
  root.dataset.card = card?.id ?? "";
  root.dataset.kind = card?.kind ?? "";
  part("heading", [card?.evidence, left], () => [
    node("p", { role: "status" }, card?.evidence),
    left > 0 && node("strong", { className: "left" }, `${left.toLocaleString("en")} left`),
  ]);
  const waiting = left || pending.length ? "One moment…" : data.end;
  part("scene", card ? [card, marks, desk.pictures.has(card.heat)] : waiting, () => [
    card ? stage(desk, card) : node("p", { className: "end" }, waiting),
  ]);
  const titles = choices(desk).map(([keys, title]) => keys + title);
  const changed = part("controls", [picking, card?.id, titles, data.classes], () => {
    if (picking) return [picker(desk)];
    const classes = card?.kind === "unlabelled" ? numbered(desk) : [];
    const buttons = choices(desk).map(([keys, title, act], at) => title && button(keys[0], title, act, { className: at ? "" : "first" }));
    return [
      node("div", { className: "answers" }, ...buttons),
      classes.length > 0 && node("div", { className: "answers" }, ...classes.map((act, at) => button(`${at + 1}`, data.classes[at], act))),
    ];
  });
  if (changed) root.querySelector("input")?.focus({ preventScroll: true });
  part("history", [data.undo, data.redo, made], () => [
    button("z", "Undo", () => answer(desk, "undo"), { disabled: !data.undo && !made }),
    button("y", "Redo", () => answer(desk, "redo"), { disabled: !data.redo, title: data.redo ?? "" }),
    node("span", {}, made ? "Saving…" : data.undo && `Saved: ${data.undo}`),
  ]);
}
