// The map's thumbnails and class names: as many as fit, so that zooming in shows more, and larger.

const SHEET = 16; // tiles along each side of a sheet
const sheets = new Map();

function sheetOf(url) {
  if (!sheets.has(url)) {
    const image = Object.assign(new Image(), { src: address(url) });
    sheets.set(url, image.decode().then(() => image, () => null));
    if (sheets.size > 40) sheets.delete(sheets.keys().next().value);
  }
  return sheets.get(url);
}

// Drawn as a picture of its own, so that Plotly can save it with the chart.
async function tile(chart, slot, frame) {
  const sheet = await sheetOf(chart.data.extra.sheets[Math.floor(slot / SHEET ** 2)]);
  if (!sheet) return null;
  const side = sheet.width / SHEET;
  sheet.tiles ??= new Map();
  const key = `${slot} ${frame}`;
  if (!sheet.tiles.has(key)) {
    const canvas = element("canvas", { width: side + 10, height: side + 10 });
    const pen = Object.assign(canvas.getContext("2d"), { fillStyle: frame });
    pen.fillRect(0, 0, side + 10, side + 10);
    pen.drawImage(sheet, (slot % SHEET) * side, (Math.floor(slot / SHEET) % SHEET) * side, side, side, 5, 5, side, side);
    sheet.tiles.set(key, canvas.toDataURL("image/jpeg", 0.9));
  }
  return sheet.tiles.get(key);
}

async function furnish(chart, layout) {
  const { rows, x, y, groups, colours, labels, highlight } = layout.meta;
  const [across, up] = ["xaxis", "yaxis"].map((axis) => (layout[axis] = { ...layout[axis], ...chart.zoom?.[axis] }).range);
  const [width, height] = [layout.width / (across[1] - across[0]), (layout.height - 40) / (up[1] - up[0])];
  const zoom = Math.max(1, 1.12 / (across[1] - across[0]));
  const side = Math.min(Math.sqrt(layout.width * layout.height) / 11.5 * zoom ** 0.4, 130);
  const taken = [];
  const claim = (x, y, w, h) => {
    const inside = across[0] < x && x < across[1] && up[0] < y && y < up[1];
    const free = inside && taken.every((o) => Math.abs(o.x - x) * width > (o.w + w) / 2 || Math.abs(o.y - y) * height > (o.h + h) / 2);
    return free && taken.push({ x, y, w, h });
  };
  const size = 13 * chart.scale;
  layout.annotations = labels
    .filter((label, rank) => rank < 14 * zoom ** 2 && claim(label.x, label.y, 0.6 * size * label.text.length + 8, 1.7 * size))
    .map((label) => ({ ...label, showarrow: false, borderpad: 2, borderwidth: 1.5, font: { size, weight: 600 } }));
  const selected = shared.selections.get(chart.data.link);
  const chosen = selected && new Set(selected);
  const slots = chart.data.extra.thumbnails ? rows.map((_, slot) => slot).filter((slot) => claim(x[slot], y[slot], 1.08 * side, 1.08 * side)) : [];
  const tiles = slots.map(async (slot) => ({
    name: String(rows[slot]),
    source: await tile(chart, slot, chosen?.has(rows[slot]) ? highlight : colours[groups[slot]]),
    opacity: !chosen || chosen.has(rows[slot]) ? 1 : 0.25,
    ...{ x: x[slot], y: y[slot], sizex: side / width, sizey: side / height },
    ...{ xref: "x", yref: "y", xanchor: "center", yanchor: "middle" },
  }));
  layout.images = (await Promise.all(tiles)).filter((image) => image.source);
}

function zoomed(chart, changes) {
  if (!Object.keys(changes).some((key) => /^[xy]axis\.(auto)?range/.test(key))) return;
  const range = (axis) => ({ range: [...chart.node.layout[axis].range], autorange: false });
  chart.zoom = changes["xaxis.autorange"] ? null : { xaxis: range("xaxis"), yaxis: range("yaxis") };
  chart.redraw();
  if (chart.data.extra.partial) chart.send({ view: [...range("xaxis").range, ...range("yaxis").range] });
}

async function photoTip(chart, point, event) {
  const { rows, groups, colours, names } = chart.figure.layout.meta;
  const slot = rows.indexOf(chart.tileAt(event) ?? point.pointIndex);
  const src = slot >= 0 && (await tile(chart, slot, colours[groups[slot]]));
  return src ? [element("img", { src, width: 150 }), element("div", {}, names[groups[slot]])] : [];
}
