// Asks for a rerun now and then, but never in the middle of a run or of a gesture.

export default function ({ parentElement, data, setTriggerValue }) {
  let quietSince = performance.now();
  clearInterval(parentElement.timer);
  parentElement.timer = setInterval(() => {
    const now = performance.now();
    if (shared.running?.() || document.querySelector(":active")) quietSince = now;
    if (now - quietSince < data.pause) return;
    quietSince = now;
    setTriggerValue("events", [[Date.now(), null]]);
  }, 25);
  return () => clearInterval(parentElement.timer);
}
