// What every page of the app needs: requests, messages, dialogs and redrawing.
export const byId = (id) => document.getElementById(id);

export function tell(message) {
  byId("app-alert").textContent = "";
  byId("app-status").textContent = message;
}

/** The key in sessionStorage by which Cancel tells the page that follows it. */
export const CANCELLED = `cancelled:${location.pathname}`;

export function warn(message) {
  tell("");
  (document.querySelector("dialog[open] [role=alert]") ?? byId("app-alert")).textContent = message;
}

/** A file is sent as it is, and any other body as JSON. A refusal throws its message. */
export async function request(method, address, body) {
  const json = { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const stopped = "The app has stopped. Run crosstone app again: your work is saved.";
  const response = await fetch(address, { method, ...(body instanceof Blob ? { body } : json) })
    .catch(() => Promise.reject(new Error(stopped)));
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  const fault = response.status === 403 ? stopped : "That failed. The app's terminal may say why.";
  throw new Error(typeof detail === "string" ? detail : fault);
}

let turn = Promise.resolve();
let waiting = 0;

export const isLastInTurn = () => waiting === 1;

/** Run `work` after everything asked for before it, and show its error if it has one. */
export function inTurn(work) {
  waiting++;
  document.body.setAttribute("aria-busy", "true");
  turn = turn.then(work).catch((error) => warn(error.message)).finally(() => {
    if (!--waiting) document.body.removeAttribute("aria-busy");
  });
}

/** Take the page's content from the server again, keeping what is open and the focus. */
export async function redraw(otherwiseFocus) {
  const html = await (await request("GET", location.pathname)).text();
  if (!isLastInTurn()) return; // A later change would be drawn over, and will redraw anyway.
  const focused = document.activeElement.id;
  const main = new DOMParser().parseFromString(html, "text/html").querySelector("main");
  const open = Array.from(document.querySelectorAll("details[open]"), (details) => details.id);
  const unticked = Array.from(document.querySelectorAll("[data-twins]:not(:checked)"), (box) => box.id);
  document.querySelector("main").replaceWith(main);
  for (const id of open) byId(id)?.setAttribute("open", "");
  for (const id of unticked) byId(id)?.removeAttribute("checked");
  const same = byId(focused);
  if (same?.checkVisibility()) same.focus({ preventScroll: true });
  else byId(otherwiseFocus)?.focus({ preventScroll: true });
}

export function onClick(selector, act) {
  document.addEventListener("click", (event) => {
    const target = event.target.closest(selector);
    if (target) act(target, event);
  });
}

onClick("#app-dismiss", () => tell(""));
onClick("[data-close]", (button) => button.closest("dialog").close());
// A page that the browser kept for Back may show an analysis as it no longer is.
addEventListener("pageshow", (event) => event.persisted && location.reload());
