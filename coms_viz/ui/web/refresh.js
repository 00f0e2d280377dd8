// Asks for a rerun now and then, but never in the middle of a run or of a gesture.

export default function ({ parentElement, data, setTriggerValue }) {
  const running = '[data-test-script-state="running"], [data-test-script-state="rerunRequested"]';
  let quietSince = performance.now();
  clearInterval(parentElement.timer);
  parentElement.timer = setInterval(() => {
    const now = performance.now();
    if (document.querySelector(`${running}, :active`)) quietSince = now;
    if (now - quietSince < data.pause) return;
    quietSince = now;
    setTriggerValue("event", now);
  }, 25);
  return () => clearInterval(parentElement.timer);
}
