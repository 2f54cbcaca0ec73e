// The controls that the app lays over the report. They find their places by its data attributes.
import { byId, inTurn, onClick, request, tell } from "./common.js";
import { correct, resume, undo } from "./corrections.js";

const { name, themes, labels, answers, capitals } = JSON.parse(byId("app-facts").textContent);
const capital = (words) => new Map(capitals).get(words) ?? words;
let subject = {}; // The data attributes of the theme or the quote that is being corrected.
let section = "fix"; // Where it was chosen, since it may be shown in others too.

function button(properties) {
  return Object.assign(document.createElement("button"), properties);
}

function addPencils(scope) {
  for (const quote of scope.querySelectorAll("[data-quote]:not(:has(.app-edit))")) {
    const ariaLabel = `Correct the quote “${quote.dataset.quote.slice(0, 80)}”`;
    const pencil = button({ className: "app app-edit", title: "Correct this quote", ariaLabel });
    if (quote.matches("li")) quote.querySelector("q").before(pencil);
    else quote.append(pencil);
  }
  for (const heading of scope.querySelectorAll(".theme .name > :first-child")) {
    const ariaLabel = `Correct the theme “${heading.textContent}”`;
    heading.after(button({ className: "app app-edit", title: "Correct this theme", ariaLabel }));
  }
}

function addLabels() {
  const given = new Map(answers);
  for (const row of document.querySelectorAll(".to-check")) {
    const group = Object.assign(document.createElement("div"), { className: "app app-choices", role: "group", ariaLabel: "Your label" });
    for (const value of labels) {
      const ariaPressed = String(given.get(Number(row.dataset.record)) === value);
      group.append(button({ className: "app-label", value, textContent: capital(value), ariaPressed }));
    }
    row.append(group);
  }
}

function offerThemes(menu, blank, isOffered) {
  const offered = themes.filter(
    (each) => each.kind === subject.kind && (each.question ?? "") === subject.question && isOffered(each.theme),
  );
  offered.sort((one, other) => one.theme.localeCompare(other.theme));
  menu.replaceChildren(new Option(blank, ""), ...offered.map(({ theme }) => new Option(capital(theme), theme)));
  return offered.length;
}

function show(id) {
  tell("");
  document.querySelector("dialog[open]")?.close();
  byId(id).querySelector("[role=alert]").textContent = "";
  byId(id).showModal();
}

function correctTheme() {
  byId("new-name").value = capital(subject.theme);
  byId("merge").hidden = !offerThemes(byId("merge-into"), "Choose a theme…", (theme) => theme !== subject.theme);
  show("theme-dialog");
  byId("new-name").select();
}

function correctQuote() {
  byId("quoted").textContent = `“${subject.quote}”`;
  offerThemes(byId("move-to"), "No theme", () => true);
  byId("move-to").value = subject.theme;
  for (const choice of byId("tone").elements.to) choice.hidden = choice.value === subject.kind;
  show("quote-dialog");
}

function addTheme({ quote = "", kind, question = "" }) {
  const { elements } = byId("add");
  elements.theme.value = "";
  elements.examples.value = quote.replace(/\s+/g, " ");
  elements.kind.value = ["request", "praise"].includes(kind) ? kind : "complaint";
  elements.question.value = question;
  show("add-dialog");
}

function pencilOf(attributes, inside = "") {
  const selectors = Object.entries(attributes).map(([key, value]) => `[data-${key}="${CSS.escape(value)}"]`);
  return `${selectors.join("")} ${inside} > .app-edit`;
}

// Each form is named after the action that it takes.
document.addEventListener("submit", (event) => {
  if (!event.target.closest("dialog")) return;
  event.preventDefault();
  if (document.body.hasAttribute("aria-busy")) return;
  const action = event.target.id;
  const entered = Object.fromEntries(new FormData(event.target, event.submitter));
  const fields = action === "add" ? { ...entered, examples: entered.examples.split("\n") } : { ...subject, ...entered };
  if (["rename", "move"].includes(action) && [subject.theme, capital(subject.theme)].includes(fields.to)) {
    return event.target.closest("dialog").close();
  }
  const { theme, to, kind, record, quote } = fields;
  const pencil = quote ? pencilOf({ record, quote }) : pencilOf({ theme: to ?? theme, kind }, ".name");
  correct({ action, ...fields }, [`#${section} ${pencil}`, pencil]);
});

onClick(".app-edit", (pencil) => {
  subject = { ...pencil.closest("[data-kind]").dataset };
  section = pencil.closest("section").id;
  if ("quote" in subject) correctQuote();
  else correctTheme();
});
onClick(".app-label:not([aria-pressed=true])", (choice) => {
  const { record } = choice.closest(".to-check").dataset;
  const row = `.to-check[data-record="${record}"]`;
  correct({ action: "label", record, to: choice.value }, [`${row} + * .app-label`, `${row} .app-label`]);
});
onClick("[data-undo]", ({ dataset }) => document.body.hasAttribute("aria-busy") || undo(dataset.undo));
onClick("main a", () => tell(""));
onClick("#add-theme", () => addTheme({}));
onClick("#theme-from-quote", () => addTheme(subject));
onClick("#show-steps", () => show("steps-dialog"));
onClick("#check-rows", () => {
  byId("to-check").open = true;
  byId("to-check").querySelector("summary").focus({ preventScroll: true });
  byId("to-check").scrollIntoView();
});
onClick("#read-again", () =>
  inTurn(async () => {
    const { key } = await (await request("POST", "copy")).json();
    location.assign(`../${key}/`);
  }),
);
onClick("*", (target) => target.closest("#downloads summary") || byId("downloads").removeAttribute("open"));
byId("downloads").addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  byId("downloads").open = false;
  byId("downloads").querySelector("summary").focus();
});

document.title = `${name} · crosstone`;
addPencils(document.querySelector("main"));
addLabels();
document.addEventListener("crosstone:listed", () => addPencils(byId("list")));
// The report opens its folds and returns to its place just after it first draws its list.
document.addEventListener("crosstone:listed", () => setTimeout(resume), { once: true });
