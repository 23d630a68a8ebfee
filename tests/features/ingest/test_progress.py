from kbgit.features.ingest.pipeline import ingest
from kbgit.wiki.source import Source


def test_each_stage_reports_its_steps_from_none_to_all(ws):
    steps = []
    sources = [Source.text(f"We decided to use {name} for the queue.") for name in ("A", "B")]
    ingest(ws, *sources, on_step=lambda *step: steps.append(step))
    assert list(dict.fromkeys(steps)) == [
        (stage, done, 2)
        for stage in ("Reading sources", "Finding takeaways", "Writing pages")
        for done in (0, 1, 2)
    ]
