// All that relies on the inner workings of Streamlit's page. It runs once, and loads plotly.js
// early, so that the browser reads it while Python is at work.

// A run makes each download anew. One that is clicked meanwhile would fail, or be of the view before.
function downloadAfterTheRun(event) {
  const holder = event.target.closest?.("[data-testid=stDownloadButton]")?.closest("[class*=st-key-]");
  const unsettled = () => shared.running() || Date.now() - (shared.serial ?? 0) < 150;
  if (!holder || !unsettled()) return;
  event.stopImmediatePropagation();
  const key = [...holder.classList].find((name) => name.startsWith("st-key-"));
  const timer = setInterval(() => {
    if (unsettled()) return;
    clearInterval(timer);
    document.querySelector(`.${CSS.escape(key)} button`)?.click();
  }, 20);
}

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

// Streamlit names a file by webkitRelativePath, which a dropped folder's files lack. Its drop zone knows their paths.
function keepDroppedPaths() {
  const { get } = Object.getOwnPropertyDescriptor(File.prototype, "webkitRelativePath");
  Object.defineProperty(File.prototype, "webkitRelativePath", {
    get() {
      return get.call(this) || (this.path?.match(/^\/(.+\/.+)/)?.[1] ?? "");
    },
  });
}

export default function (component) {
  const { data } = component;
  const tellWidth = () => innerWidth < 700 !== data.narrow && channel(component)(innerWidth < 700);
  (window.onresize = tellWidth)();
  shared.plotly ??= new Promise((onload, onerror) => {
    addEventListener("keydown", tabIntoPopover, true);
    addEventListener("click", downloadAfterTheRun, true);
    oneEntryForEachGesture();
    keepDroppedPaths();
    const src = shared.address(data.plotly);
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  });
  shared.schedule?.();
}
