"""Tables of a few hundred records, with cells as varied as those of real exports."""

import csv
import random
from pathlib import Path

import polars as pl

ROWS = 300
LABELLED = pl.read_csv(Path(__file__).parents[1] / "labelled.tsv", separator="\t", quote_char=None)
SENTENCES = LABELLED["text"].to_list()
FIRST = ["Ana", "Ben", "Chloe", "Dev", "Eva", "Farid", "Gus", "Hana", "Ivo", "Jo", "Kai", "Lena"]
LAST = ["Adler", "Brook", "Costa", "Dunn", "Eze", "Frey", "Gill", "Hart", "Imai", "Joshi", "Kerr"]
PLACES = ["Harbour View Inn", "Old Mill", "Station Lodge"]


def prose(rng, row):
    return " ".join(rng.sample(SENTENCES, rng.choice([1, 1, 2, 3, 5])))


def phrase(rng, row):
    words = rng.choice(SENTENCES).rstrip(".").split()
    return " ".join(words[: rng.randint(2, 6)])


def short_answer(rng, row):
    return rng.choice([phrase, phrase, one_of("No", "n/a", "Nothing", "price", "speed")])(rng, row)


def person(rng, row):
    return f"{rng.choice(FIRST)} {rng.choice(LAST)}"


def email(rng, row):
    return f"writer{row}@example.com"


def token(rng, row):
    return f"{rng.getrandbits(80):020x}"


def day(rng, row):
    return f"2024-{rng.randint(1, 12):02}-{rng.randint(1, 28):02} 10:{rng.randint(10, 59)}:00"


def number(low, high):
    return lambda rng, row: rng.randint(low, high)


def one_of(*options):
    return lambda rng, row: rng.choice(options)


def some_of(*options, joint=", "):
    return lambda rng, row: joint.join(o for o in options if rng.random() < 0.4)


def in_runs(*options):
    return lambda rng, row: options[row * len(options) // ROWS]


def sometimes(cells, share=0.4, otherwise=None):
    otherwise = otherwise or one_of("")
    return lambda rng, row: (cells if rng.random() < share else otherwise)(rng, row)


def table(columns):
    """A frame of text from a function for each header."""
    rng = random.Random(0)
    cells = {name: [str(make(rng, row)) for row in range(ROWS)] for name, make in columns.items()}
    return pl.DataFrame(cells)


def saved(frame, folder):
    with (folder / "export.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([frame.columns, *frame.rows()])
    return folder / "export.csv"
