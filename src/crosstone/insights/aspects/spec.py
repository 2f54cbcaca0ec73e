"""The aspects that a user asks for: names, a built-in scheme, or a file."""

import json
import os
import re
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from crosstone.errors import CrosstoneError
from crosstone.files import PathLike, replacing
from crosstone.insights.aspects.lexicon import name_key, schemes
from crosstone.reviews.formats.decoding import text_file
from crosstone.reviews.limits import Allowance
from crosstone.reviews.opening import naming

Spec: TypeAlias = PathLike | Sequence[str] | None

MAX_ASPECTS = 100
MAX_PHRASES = 200
MAX_NAME_CHARS = 60
MAX_PHRASE_CHARS = 1_000
MAX_FILE_BYTES = 1_000_000

_EXAMPLE = '[staff]\ndescription = "the people who work here"\nexamples = ["They were so kind"]'
_HEADER = """\
# Aspects for crosstone. Edit this file, then pass it as --aspects.
# Each [name] is one aspect: rename, delete or add as you like. All of its entries are optional:
#   description = "what it covers"
#   keywords = ["words that give it away", "clean*"]    (* stands for any ending)
#   examples = ["Something that a reviewer might write about it"]
"""
_WRITTEN = "# An aspect that you delete is not discovered again while this line lists it: "


@dataclass(frozen=True)
class Aspect:
    name: str
    description: str = ""
    keywords: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()


def check_spec(spec: Spec) -> None:
    """Raise `CrosstoneError` if `fit_aspects` would refuse `spec`."""
    read_spec(spec)


def read_spec(spec: Spec) -> list[Aspect]:
    """The aspects that `spec` gives: none for None."""
    if spec is None:
        return []
    if isinstance(spec, os.PathLike) or (isinstance(spec, str) and _is_path(spec)):
        return _checked(_read_file(Path(spec)), f"The aspects file {spec}")
    if isinstance(spec, str):
        spec = schemes().get(spec.strip().lower()) or re.split(r"[,;\n]", spec)
    if not isinstance(spec, Iterable) or not all(isinstance(name, str) for name in spec):
        raise CrosstoneError(
            "Give aspects as names, such as staff,cleanliness, as the path of a .toml file, or as "
            f"one of the schemes {', '.join(schemes())}."
        )
    return _checked([Aspect(name.strip()) for name in spec if name.strip()], "The list of aspects")


def deleted_names(spec: Spec) -> list[str]:
    """The aspects that `write_spec` put in the file, and that it no longer has."""
    if not isinstance(spec, str | os.PathLike) or (isinstance(spec, str) and not _is_path(spec)):
        return []
    line = _text(Path(spec)).partition(_WRITTEN)[2].partition("\n")[0]
    names = [re.sub(r"\\(.)", r"\1", name) for name in re.findall(r'"((?:[^"\\]|\\.)*)"', line)]
    present = {name_key(aspect.name) for aspect in read_spec(spec)}
    return [name for name in names if name.isprintable() and name_key(name) not in present]


def write_spec(aspects: Sequence[Aspect], path: PathLike, deleted: Sequence[str] = ()) -> None:
    names = [*(aspect.name for aspect in aspects), *deleted]
    lines = [f"{_HEADER}{_WRITTEN}{_toml(names)}\n"]
    for aspect in aspects:
        entries = {key: value for key, value in vars(aspect).items() if value and key != "name"}
        lines += [f"[{_toml(aspect.name)}]", *(f"{k} = {_toml(v)}" for k, v in entries.items()), ""]
    with replacing(path) as draft:
        draft.write_text("\n".join(lines), encoding="utf-8")


def _toml(value: str | Sequence[str]) -> str:
    """JSON's strings and lists are TOML's too, but for one control character."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _is_path(spec: str) -> bool:
    # A name may hold a slash ("food/drinks"), and may be that of a folder nearby.
    has_suffix = re.search(r"(?i)\.(?:toml|txt|json|ya?ml|csv|tsv|xlsx)$", spec)
    return bool(has_suffix) or os.path.isfile(spec)  # noqa: PTH113 (Path raises on a long list)


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise CrosstoneError(f"Can't read the aspects file {path}: {error.strerror}.") from error
    if len(data) > MAX_FILE_BYTES:
        raise CrosstoneError(f"The aspects file {path} is over the limit of 1 MB.")
    with naming(path):
        return text_file(path, Allowance(len(data))).head(MAX_FILE_BYTES)


def _read_file(path: Path) -> list[Aspect]:
    if path.suffix.lower() in (".csv", ".xlsx") and path.name.lower().startswith("aspects"):
        raise CrosstoneError(
            f"--aspects takes a .toml file. To apply the edited cells of {path.name}, pass it as "
            "--corrections."
        )
    text = _text(path)
    if path.suffix.lower() == ".txt" and "[" not in text:
        lines = (line.partition(":") for line in text.splitlines() if line.strip())
        return [Aspect(name.strip(), description.strip()) for name, _, description in lines]
    # People leave the quotes off a name with spaces or accents, where TOML wants them.
    quoted = re.sub(r"""(?m)^[ \t]*\[([^\[\]"'\\\n]+)\](?=\s*(?:#|$))""", r'["\1"]', text)
    try:
        tables = tomllib.loads(quoted)
    except tomllib.TOMLDecodeError as error:
        raise CrosstoneError(
            f"The aspects file {path} is not valid TOML: {error}. An aspect looks like this:\n"
            + _EXAMPLE
        ) from error
    return [_aspect(name.strip(), table, path) for name, table in tables.items()]


def _aspect(name: str, table: Any, path: Path) -> Aspect:
    entries = table if isinstance(table, dict) else {"description": table}
    lists = {
        key.lower(): value if isinstance(value, list) else [value] for key, value in entries.items()
    }
    for key, values in lists.items():
        if key not in ("description", "keywords", "examples"):
            problem = f"has the entry {key!r}: use description, keywords or examples"
        elif not all(isinstance(value, str) for value in values):
            problem = f"needs text in quotes as its {key}"
        elif len(values) > MAX_PHRASES or any(len(value) > MAX_PHRASE_CHARS for value in values):
            problem = f"is over the limit for {key}: {MAX_PHRASES} of {MAX_PHRASE_CHARS} characters"
        else:
            continue
        raise CrosstoneError(f"In {path}, the aspect {name!r} {problem}. For example:\n{_EXAMPLE}")
    keywords = (word for listed in lists.get("keywords", []) for word in listed.split(","))
    return Aspect(
        name,
        " ".join(lists.get("description", [])).strip(),
        tuple(word.strip(" -") for word in keywords if name_key(word)),
        tuple(example for example in lists.get("examples", []) if example.strip()),
    )


def _checked(aspects: list[Aspect], source: str) -> list[Aspect]:
    if not aspects:
        raise CrosstoneError(f"{source} is empty. Name some, or give none to have them discovered.")
    if len(aspects) > MAX_ASPECTS:
        raise CrosstoneError(f"{source} has {len(aspects)} aspects: the limit is {MAX_ASPECTS}.")
    seen = set()
    for aspect in aspects:
        key = name_key(aspect.name)
        if not key or len(aspect.name) > MAX_NAME_CHARS or not aspect.name.isprintable():
            raise CrosstoneError(
                f"{source} has the name {aspect.name[:MAX_NAME_CHARS]!r}. A name needs letters or "
                f"digits, on one line of at most {MAX_NAME_CHARS} characters."
            )
        if key in seen:
            raise CrosstoneError(f"{source} has {aspect.name!r} twice. Keep one.")
        seen.add(key)
    return aspects
