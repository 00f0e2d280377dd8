// Stands before every component's own code.

const shared = (window.comsViz ??= {});

// Streamlit keeps only the last of several quick events, so each is sent again until it is answered.
function channel({ parentElement, data, setTriggerValue }) {
  parentElement.unanswered = (parentElement.unanswered ?? []).filter(([serial]) => serial > data.answered);
  return (event) => {
    shared.serial = Math.max(Date.now(), (shared.serial ?? 0) + 1);
    parentElement.unanswered.push([shared.serial, event]);
    setTriggerValue("events", [...parentElement.unanswered]);
  };
}

