// The address holds the section and the filters, as in #reviews?theme=Noise. Its entry in the
// history holds the rest of the reader's place, so that Back and a reload return to it.
const sections = Array.from(document.querySelectorAll("main > section"));
const pageLinks = Array.from(document.querySelectorAll("main a[href^='#']"));
const SETTLED_MS = 200;
const NARROW = 640;
let pending;

function parsed(hash) {
  const [, id, query] = hash.match(/^#?([^?]*)(?:\?(.*))?$/s);
  return { section: sections.find((section) => section.id === id), query };
}

// Inside a notebook's frame, a bare "#topics" would be taken from the notebook's own address.
function addressOf(section) {
  const query = String(chosenFilters());
  return Object.assign(new URL(location.href), { hash: (section?.id ?? "") + (query && `?${query}`) });
}

// The place is kept from the top of its section, since a correction can resize those above it.
function remember() {
  clearTimeout(pending);
  const section = sections.findLast((one) => one.getBoundingClientRect().top <= 120) ?? sections[0];
  const state = {
    section: section.id,
    top: section.getBoundingClientRect().top,
    open: Array.from(document.querySelectorAll("main details[id][open]"), (fold) => fold.id),
    shown: list.childElementCount,
    link: pageLinks.indexOf(document.activeElement),
  };
  history.replaceState(state, "", addressOf(parsed(location.hash).section));
}

function rememberSoon() {
  clearTimeout(pending);
  pending = setTimeout(remember, SETTLED_MS);
}

function arrive() {
  clearTimeout(pending);
  const { section, query } = parsed(location.hash);
  const place = history.state;
  setFilters(new URLSearchParams(query));
  draw(Math.max(PAGE, place?.shown ?? 0));
  const anchor = place && sections.find((one) => one.id === place.section);
  if (anchor) {
    for (const fold of document.querySelectorAll("main details[id]")) fold.open = place.open.includes(fold.id);
    scrollBy(0, anchor.getBoundingClientRect().top - place.top);
    pageLinks[place.link]?.focus({ preventScroll: true });
  } else if (section) {
    const heading = section.querySelector("h2") ?? section;
    heading.tabIndex = -1;
    heading.focus({ preventScroll: true });
    section.scrollIntoView();
  }
}

function follow(event) {
  const link = event.target.closest("a");
  if (!pageLinks.includes(link) || event.ctrlKey || event.metaKey || event.shiftKey) return remember();
  event.preventDefault();
  remember();
  const { section, query } = parsed(link.getAttribute("href"));
  if (query !== undefined) setFilters(new URLSearchParams(query));
  history.pushState(null, "", addressOf(section));
  arrive();
  remember();
}

// A theme implies its kind, topic and question, so those left from an earlier choice would
// usually leave nothing to show.
function filterChanged({ target }) {
  const implied = { theme: ["kind", "aspect", "question"], aspect: ["theme"] }[target.name] ?? [];
  if (target.value) for (const name of implied) form.elements[name].value = "";
  draw();
  if (target.type === "search") rememberSoon();
  else remember();
}

// A chart is one stop for the Tab key, and the arrows move along its bars.
function stepAlongBars(event) {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const bars = Array.from(event.target.closest(".plot")?.querySelectorAll("a") ?? []);
  if (!step || !bars.length || event.altKey || event.metaKey) return;
  event.preventDefault();
  bars[bars.indexOf(event.target) + step]?.focus();
}

reviews = await load();
form.hidden = false;
// On a phone the menus would push the reviews off the screen.
document.getElementById("more-filters").open = innerWidth > NARROW;
history.scrollRestoration = "manual";
arrive();
addEventListener("popstate", arrive);
addEventListener("scroll", rememberSoon);
document.addEventListener("toggle", rememberSoon, true);
document.addEventListener("click", follow);
document.addEventListener("keydown", stepAlongBars);
form.addEventListener("input", filterChanged);
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("reset", (event) => {
  event.preventDefault();
  setFilters(new URLSearchParams());
  draw();
  remember();
});
