"""The multilingual head that ships in the package, trained on the starter set alone.

With it, a model adapted on English reviews can score a stray foreign one later, although it never
loaded the multilingual encoder. After changing the starter set or SymAsym, rebuild it with
`python -m crosstone.model.ready_made`.
"""

from pathlib import Path

from crosstone.encoders import hub
from crosstone.model.source_fit import SourceSet
from crosstone.model.sources import starter_set
from crosstone.model.voices import EncoderVoice
from crosstone.reviews import SENTIMENTS
from crosstone.storage import read_stored, write_stored

_FOLDER = Path(__file__).with_name("multilingual")


def multilingual_voice() -> EncoderVoice:
    return EncoderVoice.from_stored(read_stored(_FOLDER))


if __name__ == "__main__":
    sources = SourceSet.encode(
        starter_set()[:0], hub.MULTILINGUAL_ENCODER, len(SENTIMENTS), with_starter=True
    )
    head = sources.head(sources.vectors[:0], seed=0)
    write_stored(EncoderVoice(sources.encoder, head, polar=True).to_stored(), _FOLDER)
