// Choosing files, or dropping them anywhere on the page, and sending them.
import { byId, inTurn, onClick, request, tell } from "./common.js";

/** Calls `take(files, button)` with files that are within the limits. A drop has no button. */
export function onFiles(take) {
  let button = null;
  const offer = (files, from) => files.length && inTurn(() => take(checked(files), from));
  onClick("[data-pick]", (clicked) => {
    button = clicked;
    byId("picker").click();
  });
  document.addEventListener("change", ({ target }) => {
    if (target.id !== "picker") return;
    offer([...target.files], button);
    target.value = "";
  });
  for (const name of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(name, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dragging", name === "dragover");
      if (name !== "drop") return;
      const isFolder = (item) => item.webkitGetAsEntry()?.isDirectory;
      if ([...event.dataTransfer.items].some(isFolder)) tell("Open the folder, and drop its files.");
      else offer([...event.dataTransfer.files], null);
    });
  }
}

// The server checks too, but a browser may not read a refusal until it has sent everything.
function checked(files) {
  const { mostBytes, mostFiles } = byId("picker").dataset;
  const large = files.find((file) => file.size > mostBytes);
  if (large) {
    throw new Error(
      `${large.name} is larger than the app's limit of ${mostBytes / 1e6} MB. ` +
        "Use a part of it, or the command crosstone analyze.",
    );
  }
  if (files.length > mostFiles) throw new Error(`An analysis can have at most ${mostFiles} files.`);
  return files;
}

export function upload(address, file) {
  tell(`Reading ${file.name}…`);
  return request("POST", `${address}?${new URLSearchParams({ name: file.name })}`, file);
}
