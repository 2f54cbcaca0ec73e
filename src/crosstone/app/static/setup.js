// Each change is saved at once, and the page is drawn again from how the file then reads.
import { CANCELLED, byId, inTurn, onClick, redraw, request, tell } from "./common.js";
import { onFiles, upload } from "./files.js";

const NO_COLUMNS = {
  text: null, title: null, rating: null, scale: null, date: null, day_first: null, group: null,
  version: null, personal: [], not_personal: [],
};
const LAYOUT = { sheet: null, header_row: null, encoding: null };

function choicesOf(field) {
  const { name, value } = field;
  const group = [...(field.closest("fieldset")?.elements ?? [])];
  const values = (wanted) => group.filter(wanted).map((box) => box.value);
  if (name === "text") return { text: values((box) => box.checked) };
  if (name === "personal") {
    const wasPersonal = (box) => box.defaultChecked || "released" in box.dataset;
    return {
      personal: values((box) => box.checked),
      not_personal: values((box) => !box.checked && wasPersonal(box)),
    };
  }
  if (name === "scale") {
    const ends = values((end) => end.value);
    return ends.length === 1 ? null : { scale: ends.length ? ends : null };
  }
  // Another table has other columns, and another column another scale.
  const outdated = name in LAYOUT ? NO_COLUMNS : name === "rating" ? { scale: null } : {};
  return { ...outdated, [name]: value || null };
}

function change(control, choices) {
  const file = control.closest(".file");
  const twins = file.querySelector("[data-twins]:checked")?.dataset.twins ?? "[]";
  const numbers = [Number(file.dataset.number), ...JSON.parse(twins)];
  save("PATCH", "files", { numbers, choices }, `file${file.dataset.number}-name`);
}

function save(method, address, body, focus) {
  inTurn(async () => {
    tell("");
    await request(method, address, body);
    await redraw(focus);
  });
}

document.addEventListener("change", ({ target }) => {
  if (target.id === "compare") save("PUT", "earlier", { earlier: target.value || null });
  // A question goes away once it is answered, so its controls wait for their button.
  if (target.closest(".question")) return target.classList.add("answered");
  const choices = target.name && choicesOf(target);
  if (choices) change(target, choices);
});
onClick("[data-answer]", (button) => {
  const answered = [...button.closest(".question").querySelectorAll(".answered")];
  if (answered.length) change(button, Object.assign({}, ...answered.map(choicesOf)));
  else tell("Choose an answer first.");
});
onClick("[data-reset]", (button) => change(button, { ...NO_COLUMNS, ...LAYOUT }));
onClick("[data-remove]", (button) =>
  save("DELETE", `files/${button.closest(".file").dataset.number}`, undefined, "add"),
);
onClick("#start", () =>
  inTurn(async () => {
    await request("POST", "job");
    location.reload();
  }),
);
onFiles(async (files) => {
  try {
    for (const file of files) await upload("files", file);
  } finally {
    await redraw("add");
  }
  tell("");
  [...document.querySelectorAll(".file h2")].at(-1)?.focus();
});
history.scrollRestoration = "manual";
if (sessionStorage.getItem(CANCELLED)) {
  sessionStorage.removeItem(CANCELLED);
  tell("The analysis is cancelled. Your files and choices are kept.");
  byId("start").focus();
}
