"""Check a converted model before it is trusted.

Run as `python -m crosstone.encoders.trial FOLDER`.
"""

import json
import sys
from pathlib import Path

from crosstone.encoders.engines import load_engine, read_tokenizer, try_batch
from crosstone.errors import CrosstoneError


def check(folder: Path) -> None:
    tokenizer = read_tokenizer(folder)
    tokens = tokenizer.get_vocab_size()
    if vocabulary := next(folder.glob("*vocabulary.json"), None):
        expected = len(json.loads(vocabulary.read_bytes()))
    else:
        expected = json.loads((folder / "config.json").read_bytes()).get("vocab_size", 0)
    if tokens < expected / 2:
        raise CrosstoneError(
            f"its tokenizer has {tokens:,} tokens, and its weights expect {expected:,}. "
            "Some of its files are missing, or belong to another model."
        )
    try_batch(load_engine(folder, "cpu", workers=1, tokenizer=tokenizer))


if __name__ == "__main__":
    check(Path(sys.argv[1]))
