"""`analyze` and `predict` through each interface, beside their peers: time, accuracy and memory."""

from crosstone.bench.harness import Bench, Table
from crosstone.bench.speed import tables
from crosstone.bench.speed.corpus import Corpus
from crosstone.bench.speed.figure import draw
from crosstone.encoders import hub


def run(bench: Bench) -> list[Table]:
    # No measurement may include a download, and only the first run's includes a conversion.
    for name in (hub.ENCODER, hub.TOPIC_ENCODER, hub.TEACHER, hub.MULTILINGUAL_ENCODER):
        hub.source_folder(name)
        hub.resolve(name)
    corpus = Corpus(bench)
    details = [tables.analyses(corpus), tables.predictions(corpus), tables.systems(corpus)]
    with bench.figure("speed") as path:
        draw(tables.points(corpus), path)
    # The largest files take hours, so what is known is written before each of them.
    rows = tables.overview_rows(corpus)
    for more_rows in (tables.largest_analysis_rows, tables.largest_prediction_rows):
        bench.write_tables("speed", [tables.overview(rows), *details])
        rows += more_rows(corpus)
    return [tables.overview(rows), *details]
