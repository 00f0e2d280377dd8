// Steps charts through frames that Python has already sent, so dragging needs no server.
// Only on release does it tell Python, which then puts the value in the URL.

shared.stops ??= new Map();
shared.lengths ??= new Map();

export default function (component) {
  const [{ parentElement, data }, send] = [component, channel(component)];
  const [name, input, output] = ["span", "input", "output"].map((tag) => parentElement.querySelector(tag));
  const show = () => {
    const stop = Number(input.value);
    output.textContent = data.labels[stop];
    input.setAttribute("aria-valuetext", data.labels[stop]);
    const count = data.labels.length;
    if (shared.stops.get(data.name) === stop && shared.lengths.get(data.name) === count) return;
    shared.stops.set(data.name, stop);
    shared.lengths.set(data.name, count);
    // A chart that follows two sliders, "a+b", has a frame for each pair of their stops.
    for (const [other, length] of shared.lengths) {
      shared.stops.set(`${data.name}+${other}`, stop * length + shared.stops.get(other));
      shared.stops.set(`${other}+${data.name}`, shared.stops.get(other) * count + stop);
    }
    for (const chart of shared.charts ?? []) if (chart.data?.slider?.split("+").includes(data.name)) shared.schedule(chart);
  };
  name.textContent = data.label;
  input.dataset.slider = data.name;
  const resized = Number(input.max) !== data.labels.length - 1;
  input.max = data.labels.length - 1;
  // An answer to an earlier release must not pull the handle from under the user's hand.
  if (resized || !(input.matches(":active") || parentElement.unanswered.length)) input.value = data.stop;
  input.oninput = show;
  input.onchange = () => send(Number(input.value));
  show();
}
