// Saves a chart at one size that suits a slide, whatever the window's.

const [SLIDE_WIDTH, SLIDE_HEIGHT] = [1600, 900];

// A picture cannot reach the page's fonts, so it carries its own.
async function fontRule() {
  const rules = [...document.styleSheets].flatMap((sheet) => [...sheet.cssRules]);
  const rule = rules.find((r) => r instanceof CSSFontFaceRule && /^"?Source Sans"?$/.test(r.style.fontFamily) && r.style.fontStyle !== "italic");
  const url = new URL(rule.style.getPropertyValue("src").match(/url\("?([^")]+)/)[1], rule.parentStyleSheet.href ?? location.href);
  const reader = new FileReader();
  reader.readAsDataURL(await (await fetch(url)).blob());
  await new Promise((done) => (reader.onload = done));
  return `@font-face { font-family: "Source Sans"; font-weight: 100 900; src: url(${reader.result}); }`;
}

async function save(chart, format) {
  const { traces, layout } = await chart.compose(SLIDE_WIDTH, SLIDE_HEIGHT, 1.9, chart.data.title);
  for (const side of "lrb") layout.margin[side] += 24;
  layout.title.pad = { t: 20, l: 24 };
  layout.margin.t += 24;
  const drawn = await Plotly.toImage({ data: traces, layout }, { format: "svg", width: SLIDE_WIDTH, height: SLIDE_HEIGHT, imageDataOnly: true });
  const font = await fontRule();
  let file = new Blob([drawn.replace(/<svg[^>]*>/, (tag) => `${tag}<style>${font}</style>`)], { type: "image/svg+xml" });
  if (format === "png") {
    const image = Object.assign(new Image(), { src: URL.createObjectURL(file) });
    await image.decode();
    const canvas = new OffscreenCanvas(2 * SLIDE_WIDTH, 2 * SLIDE_HEIGHT);
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    URL.revokeObjectURL(image.src);
    file = await canvas.convertToBlob();
  }
  const href = URL.createObjectURL(file);
  element("a", { href, download: `${chart.data.name}.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
