"""What fitting has read and encoded, kept so that finding the same file's opinions needn't."""

from dataclasses import dataclass

import polars as pl

from crosstone.encoders.memory import Memory
from crosstone.insights.aspects.sample import renumbered
from crosstone.insights.opinions import OpinionReader, passages, with_languages


@dataclass(frozen=True)
class Recall:
    """It only saves time, and is never stored."""

    #: Those of the sample, each with the `key` of its review in place of its record.
    statements: pl.DataFrame
    memory: Memory

    @classmethod
    def of(cls, reviews: pl.DataFrame, statements: pl.DataFrame, memory: Memory) -> "Recall":
        """`statements` are all that the reader found in some of the distinct `reviews`."""
        keyed = statements.join(_keys(reviews), "record", maintain_order="left")
        return cls(keyed.drop("record"), memory)

    def read(self, reader: OpinionReader, fields: pl.DataFrame) -> pl.DataFrame:
        """As `reader.read`, which is left only the reviews that are new."""
        # What the encoder read of the sample may differ from what a hasty reader finds.
        if reader.hasty:
            return reader.read(fields)
        fields = with_languages(fields)
        known = _keys(fields).join(self.statements, "key", maintain_order="left_right")
        is_known = pl.int_range(1, pl.len() + 1).is_in(known["record"].implode())
        new = reader.read(fields.with_columns(pl.when(~is_known).then("text")))
        both = pl.concat([new, known.select(new.columns)])
        return renumbered(both.sort("record", maintain_order=True))


def _keys(fields: pl.DataFrame) -> pl.DataFrame:
    """Each `record` with a `key` of all that is read of it: its words, boxes and tone."""
    parts = passages(fields).with_columns(place=pl.int_range(pl.len()).over("record"))
    key = pl.struct(pl.exclude("record")).hash().bitwise_xor()
    return parts.group_by("record", maintain_order=True).agg(key=key)
