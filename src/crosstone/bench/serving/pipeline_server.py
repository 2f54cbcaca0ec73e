"""The `transformers` pipeline behind crosstone's own endpoints and batching."""

import sys
import threading

from crosstone.bench import peers
from crosstone.server import run_app
from crosstone.server.app import scoring_app
from crosstone.server.batching import Results


def main(batch_size: int) -> None:
    label, lock = peers.pipeline(batch_size), threading.Lock()

    def score(texts: list[str]) -> Results:
        # torch already uses every core for one batch.
        with lock:
            return [{"sentiment": sentiment} for sentiment in label(texts)]

    run_app(scoring_app(lambda _: score, {}), "127.0.0.1", 0)


if __name__ == "__main__":
    main(int(sys.argv[1]))
