// The waiting documents that match since a logo or a rule was added.

import "./desk.js";
import { api, byId, change, refresh } from "./asking.js";

const POLL_MS = 250;
const POLLS_A_DRAWING = 4; // so that the page does not jump while matches come in

const given = byId("matches").dataset;
let isTouched = false;

const chosen = () => [
  ...[...document.querySelectorAll("#matches :checked")].map((each) => Number(each.value)),
  ...JSON.parse(given.unshown),
];

byId("matches").onchange = () => {
  isTouched = true;
  byId("chosen").textContent = chosen().length.toLocaleString("en");
  byId("send-all").disabled = !chosen().length;
};
byId("send-all")?.addEventListener("click", () =>
  change(() => api("POST", "/api/matches/send", { ids: chosen() }), "/"),
);

for (let waits = 1; Number(given.untried); waits++) {
  await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  const { ids, untried } = await api("GET", "/api/matches");
  const hasGrown = ids.length !== Number(given.count) && waits % POLLS_A_DRAWING === 0;
  byId("progress").textContent = untried ? `Still trying ${untried.toLocaleString("en")} more.` : "";
  if (!isTouched && (hasGrown || !untried)) refresh();
  if (!untried) break;
}
