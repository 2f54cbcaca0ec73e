// One review in the list. Reviews only ever reach the page as text nodes, never as markup.
const names = JSON.parse(document.getElementById("names").textContent);
const colours = new Map(names.colours);
const groupNames = new Map(names.groups);
const days = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });
const KINDS = { complaint: "Complaint", request: "Request", praise: "Praise", mention: "Mention" };
const LONGEST_SHOWN_QUOTE = 160;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function capital(name) {
  return /^.\p{Lu}/u.test(name) ? name : name.replace(/^./u, (first) => first.toUpperCase());
}

function highlighted(text, marks) {
  if (!marks.length) return [text];
  const pieces = text.split(new RegExp(`(${marks.join("|")})`, "iu"));
  return pieces.map((piece, at) => (at % 2 ? element("mark", "", piece) : piece));
}

function opinionItem(review, { kind, theme, aspect, question, quote }) {
  const about = theme ?? aspect;
  const letters = Array.from(quote);
  const said = letters.length > LONGEST_SHOWN_QUOTE ? `${letters.slice(0, LONGEST_SHOWN_QUOTE).join("")}…` : quote;
  const item = element(
    "li",
    `opinion ${kind}`,
    element("b", "", KINDS[kind]),
    about ? ` · ${capital(about)}` : "",
    Object.assign(element("q", "", said), { dir: "auto" }),
  );
  Object.assign(item.dataset, { record: review.record, quote, kind, theme: theme ?? "", question: question ?? "" });
  return item;
}

// A clause that touches several topics is shown once, under its theme if it has one.
function distinct(opinions) {
  const isEcho = (one, at) =>
    opinions.some(
      (other, position) =>
        other.quote === one.quote &&
        other.kind === one.kind &&
        (other.theme === one.theme ? position < at : one.theme === null),
    );
  return opinions.filter((opinion, at) => !isEcho(opinion, at));
}

// `chosen` are the opinions that the filters ask for, if they ask for any. The tone of the whole
// review then loses its badge, which would seem to be theirs.
function card(review, chosen, patterns, question) {
  // A title is quoted with a full stop that it lacks.
  const quotes = (chosen ?? []).map(({ quote }) => literal(quote.replace(/\.$/, ""))).filter(Boolean);
  const marks = patterns.length ? patterns.map((pattern) => pattern.source) : quotes;
  const facts = [
    review.rating !== null && `Rated ${review.rating}${review.top ? ` out of ${review.top}` : ""}`,
    review.date && days.format(new Date(review.date)),
    ...Array.from(new Set([review.group, review.place]), (name) => name !== review.version && groupNames.get(name)),
    review.version && `Version ${review.version}`,
    chosen && (names.polar ? `The review as a whole is ${review.tone}` : capital(review.tone)),
  ];
  const meta = element("p", "meta", ...facts.filter(Boolean).map((fact) => element("span", "", fact)));
  if (!chosen) meta.prepend(element("span", `badge ${colours.get(review.tone)}`, capital(review.tone)));
  const words = element("p", "words");
  if (review.title) words.append(element("strong", "", ...highlighted(review.title, marks)));
  for (const [label, text] of review.parts) {
    if (question && label !== question) continue;
    if (label) words.append(element("small", "", label));
    words.append(Object.assign(element("span", "", ...highlighted(text, marks)), { dir: "auto" }));
  }
  const said = review.opinions.filter((one) => one.kind !== "mention" && (!question || one.question === question));
  const items = distinct(chosen ?? said).map((opinion) => opinionItem(review, opinion));
  const article = element("article", "review", element("div", "", meta, words), element("ul", "", ...items));
  article.dataset.record = review.record;
  return article;
}
