// Sets the page up once. It loads plotly.js early, so the browser reads it while Python is at work.

// A popover lies at the end of the page, so Tab would pass it by.
function tabIntoPopover(event) {
  const popover = document.querySelector("[data-testid=stPopoverBody]");
  if (event.key !== "Tab" || event.shiftKey || !popover || popover.contains(document.activeElement)) return;
  const first = [...popover.querySelectorAll("input, button")].find((control) => control.tabIndex >= 0);
  if (first) event.preventDefault();
  first?.focus();
}

// Streamlit takes up to three history entries to switch pages, and Back would land on one with no view.
function oneEntryForEachGesture() {
  const push = history.pushState;
  let acted = false;
  for (const gesture of ["pointerdown", "keydown", "drop"]) addEventListener(gesture, () => (acted = true), true);
  history.pushState = (...entry) => {
    (acted ? push : history.replaceState).apply(history, entry);
    acted = false;
  };
}

export default function ({ data }) {
  const shared = (window.comsViz ??= {});
  shared.plotly ??= new Promise((onload, onerror) => {
    addEventListener("keydown", tabIntoPopover, true);
    oneEntryForEachGesture();
    document.head.append(Object.assign(document.createElement("script"), { src: data.src, onload, onerror }));
  });
  shared.schedule?.();
}
