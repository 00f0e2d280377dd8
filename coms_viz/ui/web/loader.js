// Loads plotly.js once, and as early as it can: the browser reads it while Python is still at work.

export default function ({ data }) {
  const shared = (window.comsViz ??= {});
  shared.plotly ??= new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement("script"), { src: data.src, onload, onerror }));
  });
  shared.schedule?.();
}
