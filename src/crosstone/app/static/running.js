import { CANCELLED, byId, inTurn, onClick, request, warn } from "./common.js";

const PAUSE_MS = 200;

onClick("#cancel", () => {
  sessionStorage.setItem(CANCELLED, "yes");
  inTurn(() => request("DELETE", "job"));
});

async function follow() {
  const { busy, share, ...words } = await (await request("GET", "job")).json();
  if (!busy) return location.reload();
  for (const [id, text] of Object.entries(words)) {
    if (byId(id).textContent !== text) byId(id).textContent = text;
  }
  if (share === null) byId("share").removeAttribute("value");
  else byId("share").value = share;
  await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  return follow();
}

follow().catch((error) => warn(error.message));
