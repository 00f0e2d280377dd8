// Sets the page up once. It loads plotly.js early, so the browser reads it while Python is at work.

// A popover lies at the end of the page, so Tab would pass it by.
function tabIntoPopover(event) {
  const popover = document.querySelector("[data-testid=stPopoverBody]");
  if (event.key !== "Tab" || event.shiftKey || !popover || popover.contains(document.activeElement)) return;
  const first = [...popover.querySelectorAll("input, button")].find((control) => control.tabIndex >= 0);
  if (first) event.preventDefault();
  first?.focus();
}

export default function ({ data }) {
  const shared = (window.comsViz ??= {});
  shared.plotly ??= new Promise((onload, onerror) => {
    addEventListener("keydown", tabIntoPopover, true);
    document.head.append(Object.assign(document.createElement("script"), { src: data.src, onload, onerror }));
  });
  shared.schedule?.();
}
