// The offline course. It stands in for Streamlit, and mounts the app's own `chart` and `slider`.

const shared = window.comsViz;
shared.plotly = Promise.resolve();
const sections = [...document.querySelectorAll("section")];
let opened = 0;
let leaving = []; // what takes down the open lesson's stages

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

const mount = (component, parentElement, data) =>
  component({ parentElement, data: { answered: Infinity, ...data }, setTriggerValue() {} });

function drawBoard(place, board, name, prefix) {
  const names = board.sliders.map(({ label }) => `${name}-${label.replaceAll("+", "")}`);
  const sliders = add(place, "div", { className: "sliders" });
  board.sliders.forEach(({ label, labels, stops, start }, index) => {
    const holder = add(sliders, "div");
    holder.innerHTML = '<label class="coms-slider"><span></span><input type="range" min="0"><output></output></label>';
    const kept = shared.lengths.get(names[index]) === stops.length;
    const stop = kept ? shared.stops.get(names[index]) : Math.max(stops.indexOf(start), 0);
    mount(slider, holder, { name: names[index], label, labels, stop });
  });
  const unmounts = board.rows.flatMap((panels) => {
    const row = add(place, "div", { className: "row" });
    return panels.map(({ name: own, figure, height, width, link, camera }) =>
      mount(chart, add(row, "div", { style: `flex-grow: ${width}` }), {
        ...theme,
        name: prefix + own,
        alt: own.replaceAll("-", " "),
        figure,
        height,
        slider: names.join("+"),
        link: link && `${name}-${link}`,
        camera: camera ?? own,
      }),
    );
  });
  add(place, "p", { className: "coms-note", textContent: board.note });
  return () => unmounts.forEach((unmount) => unmount());
}

// A stage shows one of a lesson's boards, and has a list to choose another.
function stage(parent, boards, start, name, prefix) {
  const [titles, holder] = [Object.keys(boards), add(parent, "div", { className: "stage" })];
  const list = add(holder, "select", { hidden: titles.length < 2, ariaLabel: "Show" });
  titles.forEach((title, index) => list.add(new Option(title, title, false, index === start)));
  const place = add(holder, "div");
  let unmount = () => {};
  list.onchange = () => {
    unmount();
    place.replaceChildren();
    unmount = drawBoard(place, boards[list.value], name, prefix);
  };
  list.onchange();
  return () => (unmount(), holder.remove());
}

function unpacked(section) {
  const bytes = Uint8Array.from(atob(section.querySelector("script").textContent), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

async function open() {
  const section = sections.find((one) => `#${one.dataset.key}` === location.hash) ?? sections[0];
  const { key } = section.dataset;
  const turn = ++opened;
  const { boards, starts } = await unpacked(section);
  if (turn !== opened) return; // another lesson has been asked for since
  leaving.forEach((leave) => leave());
  sections.forEach((one) => (one.hidden = one !== section));
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${key}` ? "page" : null;
  document.querySelector("nav [aria-current]").scrollIntoView({ inline: "center" });
  scrollTo(0, 0);
  leaving = starts.map((start, index) =>
    stage(section.querySelector(".stages"), boards, start, `${key}-${index}`, starts.length > 1 ? `${"ab"[index]}-` : ""),
  );
}

addEventListener("hashchange", open);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", open);
open();
