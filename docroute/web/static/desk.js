// What every page has: keys, undo, and trying a file.

import { api, byId, change, checkSingleFile, choose, element, formOf, placeBox, refresh, sentence } from "./asking.js";

const POLL_MS = 1000;

addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input:not([type=checkbox]), select");
  if (event.key === "Escape" && (isTyping || event.target.id === "sheet")) event.target.blur();
  if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (document.querySelector("dialog[open]")) return;
  if (event.key === "Enter" && event.target.matches("a, button")) return;
  const target = [...document.querySelectorAll("[data-key]")].find(
    (each) => each.dataset.key === event.key.toLowerCase() && !each.closest("[hidden]"),
  );
  if (!target) return;
  event.preventDefault();
  target.focus();
  if (target.matches("a, button, [type=checkbox]")) target.click();
});

async function undo(action) {
  const request = (with_later) => api("POST", `/api/actions/${action}/undo`, { with_later });
  try {
    return await request(null);
  } catch (refusal) {
    if (refusal.code !== "has-later") throw refusal;
    const answers = ["Go back", "Leave them filed", "Take them back too"];
    const answer = await choose(sentence(refusal.message), answers);
    return answer ? request(answer === 2) : null;
  }
}

addEventListener("click", ({ target }) => {
  const { undo: action, post, delete: remove } = target.closest("button")?.dataset ?? {};
  const isInQueue = /^\/(queue|matches)/.test(location.pathname);
  if (action) change(() => undo(action), isInQueue ? "/" : null);
  if (post || remove) change(() => api(post ? "POST" : "DELETE", post ?? remove));
});

async function tryOut(file) {
  const [verdict, detail, sheet, why] = ["verdict", "detail", "sheet", "why"].map((id) => byId(`trial-${id}`));
  byId("trial-name").textContent = file.name;
  verdict.textContent = "Looking…";
  detail.textContent = "This is only a trial. The file is not routed or kept.";
  sheet.hidden = why.hidden = true;
  if (!byId("trial").open) byId("trial").showModal();
  try {
    const answer = await api("POST", "/api/try", formOf({ file }));
    verdict.textContent = answer.is_filed
      ? `${answer.sender ? `It is from ${answer.sender}, and` : "It"} would be filed as ${answer.target}.`
      : `It would wait for review: ${answer.held_because}.`;
    sheet.querySelector("img").src = answer.page;
    placeBox(sheet.querySelector("rect"), answer.box);
    sheet.hidden = false;
    if (answer.why) Object.assign(why, { src: answer.why, hidden: false });
  } catch (refusal) {
    verdict.textContent = sentence(refusal.message);
  }
}

byId("try").onclick = () => byId("try-file").click();
byId("try-file").onchange = ({ target }) => {
  if (target.files[0]) tryOut(target.files[0]);
  target.value = "";
};
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  const { files } = event.dataTransfer;
  if (files.length && checkSingleFile(files)) tryOut(files[0]);
});

for (const picture of document.querySelectorAll("img[data-or]")) {
  picture.decode().catch(() => picture.replaceWith(element("p", picture.dataset.or, "quiet")));
}

// A page that is kept in memory for the Back button would offer what has been dealt with.
addEventListener("pageshow", (event) => event.persisted && location.reload());

if (document.querySelector("p[data-untried]")) {
  const poll = setInterval(async () => {
    if ((await api("GET", "/api/matches")).untried) return;
    clearInterval(poll);
    refresh();
  }, POLL_MS);
}
