// Talking to the API, and to the clerk. Names only ever become text nodes.

export const byId = (id) => document.getElementById(id);

export class Refusal extends Error {
  constructor({ code, message }) {
    super(message);
    this.code = code;
  }
}

export async function api(method, address, body) {
  const isJson = body && !(body instanceof FormData);
  const response = await fetch(address, {
    method,
    body: isJson ? JSON.stringify(body) : body,
    headers: isJson ? { "Content-Type": "application/json" } : {},
  }).catch(() => {
    throw new Refusal({ message: "docroute does not answer, or the file is too large" });
  });
  const answer = await response.json().catch(() => ({ message: "docroute failed; see its log" }));
  if (!response.ok) throw new Refusal(answer);
  return answer;
}

export function formOf(fields) {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) form.append(name, value);
  return form;
}

// A message that starts with a file's name keeps its spelling.
export const sentence = (text) =>
  text.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase()).replace(/\.?$/, ".");

export function element(name, text, className = "") {
  return Object.assign(document.createElement(name), { textContent: text, className });
}

export function show(node, text) {
  node.textContent = text ? sentence(text) : "";
  node.hidden = !text;
}

// The first answer has the focus, so it must be the harmless one. Escape gives it too.
export function choose(question, answers) {
  const dialog = byId("question");
  byId("question-text").textContent = question;
  byId("question-answers").replaceChildren(
    ...answers.map((answer, value) => Object.assign(element("button", answer), { value })),
  );
  dialog.returnValue = "0";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(Number(dialog.returnValue))));
}

// Null if the clerk heeds a warning.
export async function despiteWarnings(request) {
  try {
    return await request(false);
  } catch (refusal) {
    if (refusal.code !== "warning") throw refusal;
    const insists = await choose(sentence(refusal.message), ["Go back", "Do it anyway"]);
    return insists ? request(true) : null;
  }
}

export function toast({ message, action, notes = [] }, isBad = false) {
  const lines = notes.map((note) => element("small", sentence(note)));
  byId("toast-text").replaceChildren(element("div", sentence(message)), ...lines);
  byId("toast").classList.toggle("bad", isBad || notes.length > 0);
  byId("toast").hidden = false;
  byId("toast-undo").hidden = !action;
  byId("toast-undo").dataset.undo = action ?? "";
}

// Returns whether `files` holds exactly one file, and shows an error if it does not.
export function checkSingleFile(files) {
  if (files.length !== 1) toast({ message: `expected one file, but got ${files.length}; none was used` }, true);
  return files.length === 1;
}

let isBusy = false;

// One change at a time: a second press, or one during the move to the next page, does nothing.
export async function change(request, next, onRefusal = (refusal) => toast(refusal, true)) {
  if (isBusy) return;
  isBusy = true;
  document.body.classList.add("busy");
  try {
    const done = await request();
    if (done) {
      sessionStorage.setItem("done", JSON.stringify(done));
      return next ? location.assign(next) : location.reload();
    }
  } catch (refusal) {
    onRefusal(refusal);
  }
  isBusy = false;
  document.body.classList.remove("busy");
}

const lastDone = sessionStorage.getItem("done");
sessionStorage.removeItem("done");
if (lastDone) toast(JSON.parse(lastDone));

let isLeaving = false;
addEventListener("beforeunload", () => (isLeaving = true));

// Shows the page afresh, with its toast.
export function refresh() {
  if (isBusy || isLeaving || document.querySelector("dialog[open]")) return;
  if (lastDone) sessionStorage.setItem("done", lastDone);
  location.reload();
}

export function placeBox(rectangle, box) {
  ["x", "y", "width", "height"].forEach((side, n) =>
    rectangle.setAttribute(side, `${100 * (box?.[n] ?? 0)}%`),
  );
}
