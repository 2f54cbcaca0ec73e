// Sending a correction. The server draws the report again, and the report keeps its own place.
import { byId, inTurn, isLastInTurn, request, tell } from "./common.js";

const NOTE = `note:${location.pathname}`;

/** `focus` lists selectors: after the reload, the first that is on show gets the focus. */
export function correct(fields, focus) {
  send("POST", "corrections", fields, focus);
}

export function undo(address) {
  send("DELETE", address, undefined, ["#show-steps"]);
}

function send(method, address, fields, focus) {
  inTurn(async () => {
    tell("Updating the counts…");
    const { message } = await (await request(method, address, fields)).json();
    followTheme(fields ?? {});
    sessionStorage.setItem(NOTE, JSON.stringify({ message, focus, action: fields?.action }));
    if (isLastInTurn()) await new Promise(() => location.reload());
  });
}

// A list that was filtered by a theme would come back empty under its old name.
function followTheme({ action, theme, to }) {
  const [section, query] = location.hash.split("?");
  const filters = new URLSearchParams(query);
  if (!["rename", "merge", "remove"].includes(action) || filters.get("theme") !== theme) return;
  if (to) filters.set("theme", to);
  else filters.delete("theme");
  history.replaceState(history.state, "", `${section}?${filters}`);
}

/** Say what the last page's correction did, and carry on from where it was made. */
export function resume() {
  const note = JSON.parse(sessionStorage.getItem(NOTE));
  if (!note) return;
  sessionStorage.removeItem(NOTE);
  tell(note.message);
  if (note.action) {
    const button = Object.assign(document.createElement("button"), { id: "undo-last", textContent: "Undo" });
    button.dataset.undo = document.querySelector(".app-steps [data-undo]").dataset.undo;
    byId("app-status").append(button);
  }
  const candidates = [...note.focus, "#undo-last"].flatMap((selector) => [...document.querySelectorAll(selector)]);
  const isNew = note.action === "add";
  if (isNew) candidates[0].closest("details")?.setAttribute("open", "");
  candidates.find((one) => one.checkVisibility())?.focus({ preventScroll: !isNew });
}
