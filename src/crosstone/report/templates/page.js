// Reviews only ever reach the page as text nodes, never as markup.
const PAGE = 10;
const form = document.getElementById("filters");
const list = document.getElementById("list");
const more = document.getElementById("more");
const colours = new Map(Object.entries(JSON.parse(form.dataset.colours)));
const days = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });
const groupNames = new Map(
  Array.from(form.querySelectorAll("[name=group] option, [name=place] option"), (option) => [
    option.value,
    option.text,
  ]),
);
let reviews = [];
let matches = [];
let wanted = {};

async function load() {
  const data = document.getElementById("data");
  let lines = data.textContent;
  if ("packed" in data.dataset) {
    const binary = atob(lines);
    const bytes = new Uint8Array(binary.length);
    for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    lines = await new Response(stream).text();
  }
  data.remove();
  const read = ({ n, h, t, d, r, m, g, p, s, x, o }) => ({
    record: n, title: h ?? "", text: t, date: d ?? "", rating: r, top: m, group: g, place: p,
    sentiment: s, disagrees: x, opinions: o ?? [],
  });
  const newestFirst = (a, b) => (a.date < b.date) - (a.date > b.date) || a.record - b.record;
  return lines.trimEnd().split("\n").map((line) => read(JSON.parse(line))).sort(newestFirst);
}

// With a topic chosen, the tone is that of the opinion about it, not of the whole review.
function isWanted([aspect, sentiment]) {
  return aspect === wanted.aspect && (!wanted.sentiment || sentiment === wanted.sentiment);
}

function fits(review) {
  return (
    (wanted.aspect
      ? review.opinions.some(isWanted)
      : !wanted.sentiment || review.sentiment === wanted.sentiment) &&
    (!wanted.group || review.group === wanted.group) &&
    (!wanted.place || review.place === wanted.place) &&
    (!wanted.disagree || review.disagrees) &&
    wanted.words.every((word) => word.test(review.text) || word.test(review.title))
  );
}

function literal(text) {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/['’]/g, "['’]");
}

function filter() {
  wanted = Object.fromEntries(new FormData(form));
  const words = wanted.search.split(/\s+/).filter(Boolean);
  wanted.words = words.map((word) => new RegExp(literal(word), "i"));
  matches = reviews.filter(fits);
  const total = `${reviews.length.toLocaleString("en")} review${reviews.length === 1 ? "" : "s"}`;
  document.getElementById("count").textContent =
    (matches.length < reviews.length ? `${matches.length.toLocaleString("en")} of ` : "") +
    total + (matches[0]?.date ? ", newest first" : "");
  list.replaceChildren();
  showMore(PAGE);
}

function showMore(count) {
  const shown = list.childElementCount;
  list.append(...matches.slice(shown, shown + count).map(card));
  more.hidden = list.childElementCount >= matches.length;
}

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function highlighted(text, review) {
  const quotes = review.opinions.filter(isWanted).map(([, , quote]) => quote && literal(quote));
  const marks = (wanted.words.length ? wanted.words.map((word) => word.source) : quotes).filter(Boolean);
  if (!marks.length) return [text];
  const pieces = text.split(new RegExp(`(${marks.join("|")})`, "i"));
  return pieces.map((piece, at) => (at % 2 ? element("mark", "", piece) : piece));
}

function card(review) {
  const facts = [
    review.rating !== null && `Rated ${review.rating}${review.top ? ` out of ${review.top}` : ""}`,
    review.date && days.format(new Date(review.date)),
    ...Array.from(new Set([review.group, review.place]), (name) => groupNames.get(name) ?? name),
  ];
  const meta = element("p", "meta", element("span", "badge", review.sentiment));
  meta.append(...facts.filter(Boolean).map((fact) => element("span", "", fact)));
  const text = element("p", "words", ...highlighted(review.text, review));
  if (review.title) text.prepend(element("strong", "", ...highlighted(review.title, review)), review.text && "\n");
  text.dir = "auto";
  const signs = { positive: "+ ", negative: "− " };
  const topics = new Map(
    review.opinions.map(([aspect, tone]) => [(signs[tone] ?? "") + aspect, colours.get(tone)]),
  );
  const tags = Array.from(topics, ([label, colour]) => element("span", `tag ${colour}`, label));
  return element("article", `review ${colours.get(review.sentiment)}`, meta, text, element("p", "tags", ...tags));
}

function choose(choices) {
  for (const field of form.querySelectorAll("[name]")) {
    if (field.type === "checkbox") field.checked = field.name in choices;
    else field.value = choices[field.name] ?? "";
  }
  filter();
}

// Inside a notebook's frame, following a link to "#topics" would load the notebook's own address.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link) return;
  event.preventDefault();
  if ("show" in link.dataset) choose(link.dataset);
  const section = document.querySelector(link.getAttribute("href"));
  section.querySelector("h2").focus({ preventScroll: true });
  section.scrollIntoView();
});
form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("reset", () => choose({}));
more.addEventListener("click", () => showMore(5 * PAGE));

reviews = await load();
form.hidden = false;
filter();
