// Deciding on one waiting document.

import "./desk.js";
import { api, byId, change, despiteWarnings, placeBox, refresh, show, toast } from "./asking.js";
import { letBoxesBeDrawn } from "./boxing.js";

const { id, next, ...given } = byId("document").dataset;
const [sender, department, remember, always] = ["sender", "department", "remember", "always"].map(byId);
const [sheet, senderHint] = [byId("sheet"), byId("sender-hint")];
const firstHint = senderHint.textContent;
const departments = [...department.list.options].map((option) => option.value.toLowerCase());

let [boxPage, box] = JSON.parse(given.area) ?? [1, null];
let page = boxPage;
let isRedrawn = false;
let isTouched = false;
let usual = null; // what the rules say of the sender that has been typed

const pageAddress = (number) => `/api/history/${id}/pages/${number}`;

function turnTo(number) {
  page = Math.min(Math.max(number, 1), Number(given.pages));
  sheet.querySelector("img").src = pageAddress(page);
  byId("page-number").textContent = page;
  placeBox(byId("box"), page === boxPage ? box : null);
}

function showPreview() {
  if (!box) return;
  const [x, y, width, height] = box;
  const address = `${pageAddress(boxPage)}?${new URLSearchParams({ side: 240, x, y, width, height })}`;
  Object.assign(byId("preview"), { src: address, hidden: false });
}

function showHints() {
  const [name, folder] = [sender.value.trim(), department.value.trim()];
  const goes = usual?.folder && !folder ? `Goes to ${usual.folder}.` : folder ? "" : "Choose a department.";
  senderHint.textContent = usual ? `${usual.is_new ? "A new sender." : "A known sender."} ${goes}` : firstHint;
  const isNew = folder && !departments.includes(folder.toLowerCase());
  byId("department-hint").textContent = isNew ? "A new department. Its folder will be made." : "";
  byId("always-row").hidden = !(name && folder && usual && (remember.checked || !usual.is_new));
}

async function lookUpSender() {
  const name = sender.value.trim();
  const address = `/api/queue/${id}/folder?${new URLSearchParams({ sender: name })}`;
  const answer = name ? await api("GET", address).catch(() => null) : null;
  if (name !== sender.value.trim()) return;
  usual = answer;
  always.checked = Boolean(usual && (usual.is_new || !usual.folder));
  showHints();
}

let lookingUp = Promise.resolve();

function refused(refusal) {
  if (["dealt-with", "gone"].includes(refusal.code)) toast(refusal, true);
  show(byId("fault"), refusal.message);
  if (refusal.code === "no-rule") department.focus();
}

function send() {
  const name = sender.value.trim() || null;
  const isTeaching = remember.checked && Boolean(name);
  const request = async (despite_warnings) => {
    await lookingUp;
    return api("POST", `/api/queue/${id}/send`, {
      sender: name,
      department: department.value.trim() || null,
      always: always.checked && !byId("always-row").hidden,
      remember: isTeaching,
      place: isRedrawn ? { page: boxPage, box } : null,
      despite_warnings,
    });
  };
  const mayMatchOthers = isTeaching || (always.checked && !byId("always-row").hidden);
  change(() => despiteWarnings(request), mayMatchOthers ? "/matches" : next, refused);
}

byId("decision").onsubmit = (event) => {
  event.preventDefault();
  send();
};
byId("document").addEventListener("focusin", () => (isTouched = true));
byId("decision").oninput = ({ target }) => {
  if (target === sender) lookingUp = lookUpSender();
  show(byId("fault"), "");
  showHints();
};
for (const choice of document.querySelectorAll(".choice")) {
  choice.onclick = () => {
    sender.value = choice.dataset.sender;
    lookingUp = lookUpSender();
    send();
  };
}
byId("set-aside").onclick = () => change(() => api("POST", `/api/queue/${id}/set-aside`), next, refused);

if (sheet) {
  byId("page-back").onclick = () => turnTo(page - 1);
  byId("page-on").onclick = () => turnTo(page + 1);
  const help = byId("box-help");
  const firstHelp = [...help.childNodes];
  const byKeys = matchMedia("(hover: none)").matches ? "" : ", or move the box with arrows and size it with Shift";
  sheet.onfocus = () => help.replaceChildren(`Drag round the logo${byKeys}`);
  sheet.onblur = () => help.replaceChildren(...firstHelp);
  letBoxesBeDrawn(
    sheet,
    () => (page === boxPage ? box : null),
    (drawn) => {
      [boxPage, box, isRedrawn] = [page, drawn, true];
      placeBox(byId("box"), box);
    },
    () => {
      remember.checked = true;
      showPreview();
      showHints();
    },
  );
  showPreview();
}

if ("pending" in given) api("GET", `/api/queue/${id}`).then(() => isTouched || refresh(), refused);
