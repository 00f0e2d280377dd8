"""A page under AppTest, with its background jobs waited for."""

import base64
import html
import json
import re
import time

import numpy as np
import plotly.graph_objects as go
from streamlit.testing.v1 import AppTest

from coms_viz.locations import APP_ROOT


class App:
    def __init__(self, page="image", until=None, **parameters):
        self.at = AppTest.from_file(APP_ROOT / "app.py", default_timeout=60)
        if page != "image":
            self.at.switch_page(f"pages/{page}.py")
        self.at.query_params.update({key: str(value) for key, value in parameters.items()})
        self.run(until) if until else self.run()

    def run(self, until=None):
        """Until no job is left, or else until the page has some text."""
        deadline = time.monotonic() + 120
        while (self.at.run().get("progress") or self._busy) and not (until and until in self.text):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        assert not self.at.exception, self.at.exception[0].stack_trace
        return self

    @property
    def _busy(self):
        return any(
            node.proto.component_name == "coms_refresh" for node in self.at.get("bidi_component")
        )

    def _components(self, kind):
        mounted = (node.proto for node in self.at.get("bidi_component"))
        sent = (json.loads(one.json) for one in mounted if one.component_name == f"coms_{kind}")
        return {data["name"]: data for data in sent}

    @property
    def charts(self):
        return {
            name: json.loads(data["figure"]) for name, data in self._components("chart").items()
        }

    @property
    def galleries(self):
        return {name: data["cards"] for name, data in self._components("gallery").items()}

    @property
    def text(self):
        return " ".join(
            html.unescape(re.sub("<.*?>", " ", node.proto.body)) for node in self.at.get("html")
        )

    @property
    def warnings(self):
        return " ".join(
            re.sub(r"\\(.)", r"\1", one.value).replace("\u2060", "") for one in self.at.warning
        )

    def upload(self, label, files):
        (uploader,) = (one for one in self.at.file_uploader if one.label.startswith(label))
        for name, data in files.items():
            uploader.upload(name, data)
        return self.run()

    def check_figures(self):
        """Plotly accepts every figure, and every trace has finite numbers at every stop."""
        for name, figure in self.charts.items():
            go.Figure(data=figure["data"], layout=figure["layout"])
            for frame in figure.get("frames") or [{"data": [{}] * len(figure["data"])}]:
                for base, changes in zip(figure["data"], frame["data"], strict=True):
                    trace = base | changes
                    for values in (
                        numbers(trace[key]) for key in "xyz" if isinstance(trace.get(key), dict)
                    ):
                        assert not np.isinf(values).any(), name
                        # NaN may break a line, blank a diagonal or hide a point, but not a trace,
                        # unless that is a legend's key.
                        assert np.isfinite(values).any() or values.size == 1, name
                        gaps_allowed = (
                            trace["type"] == "heatmap"
                            or "lines" in trace.get("mode", "")
                            or name == "map"
                        )
                        assert gaps_allowed or np.isfinite(values).all(), name


def numbers(packed):
    values = np.frombuffer(base64.b64decode(packed["bdata"]), packed["dtype"])
    return values.reshape([int(side) for side in packed.get("shape", "-1").split(",")])
