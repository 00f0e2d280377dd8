"""A folder with no classes: its clusters, offered as classes to name."""

import streamlit as st

from coms_viz.analysis.curation import naming
from coms_viz.analysis.curation.queue import UNLABELLED
from coms_viz.analysis.search.atlas import make_atlas
from coms_viz.data.text import some
from coms_viz.pipeline.corpus import Corpus
from coms_viz.pipeline.review import Review, class_names
from coms_viz.pipeline.subsets import whole_of
from coms_viz.progress import Progress
from coms_viz.ui import jobs, view
from coms_viz.ui.inputs import inspections, reviews
from coms_viz.ui.widgets import gallery, words


def name_them(corpus: Corpus, review: Review) -> None:
    whole, rows = whole_of(corpus)

    def work(progress: Progress) -> dict[int, tuple[int, list[str]]]:
        clusters = make_atlas(whole, progress).clusters[rows]
        found = naming.cluster_examples(inspections.points(corpus), clusters)
        return {
            cluster: (int((clusters == cluster).sum()), [corpus.items[row].path for row in own])
            for cluster, own in found.items()
        }

    offered = jobs.result("clusters", corpus.dataset.files_fingerprint + corpus.key.hex(), work)
    dataset = review.dataset
    examples = {n: [p for p in paths if p in dataset.by_path] for n, (_, paths) in offered.items()}

    def apply() -> None:
        typed = {n: st.session_state.get(f"cluster-{n}", "").strip() for n in examples}
        named = {n: class_names(name) for n, name in typed.items() if name}
        decided = {path: {"labels": named[n]} for n in named for path in examples[n]}
        title = f"Name clusters: {some([*dict.fromkeys(name for (name,) in named.values())])}"
        review.record(title, review.each(decided))
        view.Inspect.kind.set(UNLABELLED if len(review.dataset.class_counts) > 1 else None)

    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Use these names", type="primary", on_click=reviews.attempt, args=(apply,))
        words.note(
            "Name two or more. The pictures shown take the name, and the rest are then suggested,"
            " least sure first. Clusters may share a name; leave a mixed one blank."
        )
    for cluster, paths in examples.items():
        left, right = st.columns([1, 4], vertical_alignment="center")
        size = words.count(offered[cluster][0], "picture")
        left.text_input(f"Cluster {cluster + 1}: {size}", key=f"cluster-{cluster}")
        with right:
            items = [dataset.by_path[path] for path in paths]
            cards = [gallery.Card(item, item.labels) for item in items]
            gallery.gallery(dataset, cards, f"cluster-{cluster}", width=110)
