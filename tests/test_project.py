"""The docs' examples run, their links lead somewhere, and imports run one way."""

import ast
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)
LAYERS = "reviews encoders methods model insights report jobs server cluster bench cli __main__"


def blocks(page):
    """Each shell block by itself, and a run of Python blocks as one program."""
    merged = []
    for language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python" and merged and merged[-1][0] == "python":
            merged[-1][1] += code
        else:
            merged.append([language, code])
    return merged


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda p: p.name)
def test_examples_run(page, example, tmp_path):
    shutil.copy(example, tmp_path / "reviews.csv")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for language, code in blocks(page):
        command = [sys.executable, "-c", code] if language == "python" else ["sh", "-ec", code]
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True
        )
        assert done.returncode == 0, code + done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_a_folder_imports_only_those_above_it():
    rank = {name: position for position, name in enumerate(LAYERS.split(), 1)}
    package = ROOT / "src" / "crosstone"
    upward = [
        f"{path.relative_to(package)} imports {node.module}"
        for path in package.rglob("*.py")
        if path != package / "__init__.py"
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("crosstone.")
        if rank.get(node.module.split(".")[1], 0)
        > rank.get(path.relative_to(package).parts[0].removesuffix(".py"), 0)
    ]
    assert upward == []
