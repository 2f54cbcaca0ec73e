"""What a person does on the app's pages."""

from axe_playwright_python.sync_playwright import Axe

_DROP = """files => {
    const dataTransfer = new DataTransfer();
    for (const [name, bytes] of files) {
        dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    }
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""


def drop(page, files):
    """`files` are contents by name. This returns once the last of them has been read."""
    page.evaluate(_DROP, [[name, list(content)] for name, content in files.items()])
    page.locator(".file h2", has_text=list(files)[-1]).wait_for()
    settled(page)


def settled(page):
    page.wait_for_load_state()
    page.wait_for_selector("body:not([aria-busy])")


def choose(page, label, value):
    page.get_by_label(label, exact=True).first.select_option(value)
    settled(page)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()
    settled(page)


def analyse(page):
    """The first run on a machine downloads the models."""
    page.get_by_role("button", name="Analyse", exact=True).click()
    page.wait_for_selector("#filters", state="visible", timeout=600_000)


def focused(page):
    return page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.textContent")


def check_accessible(page, part="html"):
    """Wide and light, then narrow and dark: axe-core finds nothing, and nothing sticks out."""
    for width, scheme in ((360, "dark"), (1280, "light")):
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(color_scheme=scheme)
        violations = Axe().run(page, part).response["violations"]
        assert [(found["id"], found["nodes"][0]["html"]) for found in violations] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width
