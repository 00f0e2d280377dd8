// A dimension's picture beside its name on an axis, and in a matrix's tooltip.

function face(number) {
  const { sprite, names } = shared.dimensions;
  const place = `0 ${((number - 1) / Math.max(names.length - 1, 1)) * 100}%`;
  return element("span", { className: "coms-face", style: `background-image: url(${address(sprite)}); background-position: ${place}` });
}

function placeFaces(chart) {
  chart.node.querySelectorAll(":scope > .coms-face").forEach((old) => old.remove());
  const frame = chart.node.getBoundingClientRect();
  for (const title of shared.dimensions ? chart.node.querySelectorAll(".infolayer > [class*=title] text") : []) {
    const number = shared.dimensions.names.indexOf(title.textContent) + 1;
    const box = title.getBoundingClientRect();
    const upright = box.height > box.width;
    const [x, y] = upright ? [box.x + box.width / 2, box.top - 20] : [box.right + 20, box.y + box.height / 2];
    if (!number || x + 16 > frame.right || y - 16 < frame.top + 24 * upright) continue;
    const picture = face(number);
    picture.style.cssText += `position: absolute; height: 15px; left: ${x - frame.x}px; top: ${y - frame.y}px;`;
    picture.style.transform = `translate(-50%, -50%) rotate(${upright ? -90 : 0}deg)`;
    chart.node.append(picture);
  }
}

function dimensionTip(point) {
  const row = (number) => element("div", {}, face(number), ` ${shared.dimensions.names[number - 1]}`);
  const isPair = point.data.meta === "pairs";
  if (!shared.dimensions?.names[Math.max(point.x, isPair ? point.y : 0) - 1]) return [];
  const value = isPair ? point.z.toFixed(2) : `${(100 * point.z).toFixed(1)}% in bin ${point.y}`;
  return [row(point.x), ...(isPair ? [row(point.y)] : []), element("strong", {}, value.replace("-", "−"))];
}
