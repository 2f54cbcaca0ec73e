// The list of reviews, and the form that filters it.
const PAGE = 10;
const MOST_PRINTED = 200;
const form = document.getElementById("filters");
const list = document.getElementById("list");
const more = document.getElementById("more");
const fields = Array.from(form.querySelectorAll("[name]"));
let reviews = [];
let matches = [];
let wanted = {};
let patterns = [];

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
  const read = ({ n, h, t, d, r, m, g, p, v, s, x, o }) => ({
    record: n, title: h ?? "", parts: t ?? [], date: d ?? "", rating: r, top: m, group: g, place: p,
    version: v, tone: s, disagrees: x,
    opinions: (o ?? []).map(({ s, q }) => ({ ...names.subjects[s], quote: q ?? "" })),
  });
  const newestFirst = (a, b) => (a.date < b.date) - (a.date > b.date) || a.record - b.record;
  return lines.trimEnd().split("\n").map((line) => read(JSON.parse(line))).sort(newestFirst);
}

function asksForOpinions() {
  return Boolean(wanted.kind || wanted.theme || wanted.aspect);
}

function isWanted(opinion) {
  return (
    (!wanted.kind || (wanted.kind === "unthemed" ? opinion.unthemed : opinion.kind === wanted.kind)) &&
    ["theme", "aspect", "question"].every((name) => !wanted[name] || opinion[name] === wanted[name])
  );
}

// Several apps may have a version of one name, so the range is the nearest pair of its ends.
function versionsWanted() {
  if (!wanted.version && !wanted.through) return null;
  const last = names.versions.indexOf(wanted.through, Math.max(0, names.versions.indexOf(wanted.version)));
  const first = wanted.version ? names.versions.lastIndexOf(wanted.version, last) : 0;
  return new Set(last < 0 ? [wanted.version] : names.versions.slice(first, last + 1));
}

function matching() {
  const versions = versionsWanted();
  const [lowest, highest] = (wanted.rating ?? "").split("~").map(Number);
  const isAsked = ([label]) => !wanted.question || label === wanted.question;
  const says = (review, pattern) =>
    pattern.test(review.title) || review.parts.some((part) => isAsked(part) && pattern.test(part[1]));
  return reviews.filter(
    (review) =>
      (asksForOpinions() ? review.opinions.some(isWanted) : !wanted.question || review.parts.some(isAsked)) &&
      ["tone", "group", "place"].every((name) => !wanted[name] || review[name] === wanted[name]) &&
      (!versions || versions.has(review.version)) &&
      (!wanted.rating || (review.rating !== null && review.rating >= lowest && review.rating <= highest)) &&
      (!wanted.from || review.date >= wanted.from) &&
      (!wanted.to || (review.date && review.date <= wanted.to)) &&
      (!wanted.disagree || review.disagrees) &&
      patterns.every((pattern) => says(review, pattern)),
  );
}

function chosenFilters() {
  return new URLSearchParams(Array.from(new FormData(form)).filter(([, value]) => value));
}

// A menu gains any value that it lacks, such as a small group or a theme that has been renamed.
function setFilters(filters) {
  for (const field of fields) {
    const value = filters.get(field.name) ?? "";
    if (field.type === "checkbox") field.checked = Boolean(value);
    else field.value = value;
    if (field.options && field.value !== value) field.add(new Option(groupNames.get(value) ?? value, value, false, true));
  }
}

function inWords(field) {
  const label = field.closest("label").textContent.trim().split("\n")[0].trim();
  if (field.type === "checkbox") return label;
  if (field.type === "date") return `${label} ${days.format(new Date(field.value))}`;
  const value = field.options ? field.selectedOptions[0].text : field.value;
  return field.name === "kind" ? value : `${label}: ${value}`;
}

function draw(count = PAGE) {
  wanted = Object.fromEntries(chosenFilters());
  patterns = patternsOf(wanted.search ?? "");
  matches = matching();
  const used = fields.filter((field) => field.name in wanted);
  for (const field of fields) field.closest("label").classList.toggle("chosen", used.includes(field));
  document.getElementById("reviews").classList.toggle("filtered", used.length > 0);
  const number = (size) => size.toLocaleString("en");
  const total = `${number(reviews.length)} review${reviews.length === 1 ? "" : "s"}`;
  const notes = used.length ? used.map(inWords) : matches[0]?.date ? ["Newest first"] : [];
  if (wanted.theme && !names.subjects.some(({ theme }) => theme === wanted.theme)) {
    notes.push("No theme has this name now. It may have been renamed, merged or removed, so choose another");
  }
  if (patterns.length && !matches.length) notes.push("Only whole words match: end one with * to find its beginning");
  document.getElementById("count").replaceChildren(
    element("b", "", used.length ? `${number(matches.length)} of ${total}` : total),
    element("span", "muted", notes.map((note) => ` · ${note}`).join("")),
  );
  list.replaceChildren();
  showUpTo(count);
}

function showUpTo(count) {
  while (list.childElementCount > count) list.lastChild.remove();
  for (const review of matches.slice(list.childElementCount, count)) {
    const chosen = asksForOpinions() ? review.opinions.filter(isWanted) : null;
    list.append(card(review, chosen, patterns, wanted.question));
  }
  more.hidden = list.childElementCount >= matches.length;
  const left = matches.length - list.childElementCount;
  document.getElementById("unprinted").textContent = left ? `And ${left.toLocaleString("en")} more.` : "";
  document.dispatchEvent(new CustomEvent("crosstone:listed"));
}

more.addEventListener("click", () => {
  const shown = list.childElementCount;
  showUpTo(shown + 5 * PAGE);
  list.children[shown].tabIndex = -1;
  list.children[shown].focus({ preventScroll: true });
});

let shownOnScreen = PAGE;
addEventListener("beforeprint", () => {
  shownOnScreen = list.childElementCount;
  showUpTo(Math.max(shownOnScreen, MOST_PRINTED));
});
addEventListener("afterprint", () => showUpTo(shownOnScreen));
