"""The points that the visitor has lassoed."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import streamlit as st

from coms_viz.ui import parameters


@dataclass
class Selection:
    """It lasts as long as its subject does: a new photo or dataset starts with none."""

    subject: int  # its hash, so that the session holds nothing of a deleted upload
    size: int
    points: list[int] | None = None
    version: int = 0

    @classmethod
    def of(cls, name: str, subject: Hashable, size: int) -> Selection:
        known = st.session_state.get(f"selection-{name}")
        if known is None or known.subject != hash(subject):
            known = st.session_state[f"selection-{name}"] = cls(
                hash(subject), size, None, known.version + 1 if known else 0
            )
        return known

    def set(self, points: Iterable[int] | None) -> None:
        self.points = None if points is None else [int(p) for p in points if 0 <= p < self.size]
        self.version += 1
        parameters.touch()

    def on_event(self, event: dict[str, Any]) -> None:
        self.set(event["points"])

    @property
    def message(self) -> dict[str, Any]:
        """For one of the linked charts, which passes it on to the others."""
        return {"token": self.version, "points": self.points}

    def menu(self, label: str, options: Mapping[str, Callable[[], Any]], key: str) -> None:
        """The keyboard's way to select."""

        def chosen() -> None:
            if (name := st.session_state.get(key, "")) in options:
                self.set(options[name]())
            st.session_state[key] = None

        st.selectbox(
            label,
            list(options),
            None,
            placeholder=label,
            label_visibility="collapsed",
            key=key,
            on_change=chosen,
            width=165,
        )
