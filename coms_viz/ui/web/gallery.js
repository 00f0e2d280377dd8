// A grid of thumbnails. Users' text is only ever set as text.

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export default function ({ parentElement, data, setTriggerValue }) {
  const grid = parentElement.querySelector(".coms-gallery");
  const focused = [...grid.querySelectorAll("button")].indexOf(document.activeElement);
  grid.style.setProperty("--width", `${data.width}px`);
  grid.style.setProperty("--aspect", data.aspect);
  grid.dataset.gallery = data.name;
  const button = (card, action, label, ...children) => {
    const onclick = () => setTriggerValue("event", { id: card.id, action });
    return element("button", { onclick, ariaLabel: `${label} ${card.hint}`, title: card.hint }, ...children);
  };
  grid.replaceChildren(
    ...data.cards.map((card) => {
      const picture = card.source
        ? element("img", { src: card.source, alt: card.hint })
        : element("div", { className: "missing" }, "unreadable");
      const lines = card.lines.map((line, index) => element("div", { className: index ? "detail" : "lead" }, line));
      const actions = data.actions.map(([action, label]) => button(card, action, label, label));
      return element(
        "figure",
        { className: card.chosen ? "chosen" : card.tinted ? "tinted" : "" },
        data.verb ? button(card, "open", data.verb, picture) : picture,
        element("figcaption", {}, ...lines, element("div", { className: "actions" }, ...actions)),
      );
    }),
  );
  grid.querySelectorAll("button")[focused]?.focus();
}
