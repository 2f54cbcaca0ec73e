import { byId, inTurn, onClick, redraw, request, tell } from "./common.js";
import { onFiles, upload } from "./files.js";

onFiles(async ([first, ...others], button) => {
  const { key } = await (await upload("analyses", first)).json();
  try {
    for (const file of others) await upload(`analyses/${key}/files`, file);
    await request("GET", `analyses/${key}/readable`);
    const earlier = button?.dataset.earlier;
    if (earlier) await request("PUT", `analyses/${key}/earlier`, { earlier });
  } catch (error) {
    await request("DELETE", `analyses/${key}/`);
    throw error;
  }
  location.assign(`analyses/${key}/`);
});

onClick("#example", () =>
  inTurn(async () => {
    const { key } = await (await request("POST", "example")).json();
    location.assign(`analyses/${key}/`);
  }),
);

onClick("[data-delete]", ({ dataset }) => {
  byId("confirmed").value = dataset.delete;
  byId("confirm-name").textContent = byId(`open-${dataset.delete}`).textContent;
  byId("confirm").showModal();
});

onClick("#confirmed", ({ value: key }) => {
  byId("confirm").close();
  inTurn(async () => {
    await request("DELETE", `analyses/${key}/`);
    await redraw();
    (document.querySelector(".shelf-name") ?? byId("choose")).focus();
    tell("The analysis is deleted.");
  });
});
