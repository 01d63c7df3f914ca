// Adding logos, and showing what is wrong with them.

import "./desk.js";
import { api, byId, change, checkSingleFile, despiteWarnings, element, formOf, sentence, show } from "./asking.js";

const [form, sender, picture] = ["add", "sender", "picture"].map(byId);

function take(event, files) {
  if (!files.length) return;
  event.preventDefault();
  event.stopPropagation();
  if (!checkSingleFile(files)) return;
  picture.files = files;
  (sender.value ? form.querySelector("button") : sender).focus();
}

addEventListener("paste", (event) => take(event, event.clipboardData.files));
form.ondrop = (event) => take(event, event.dataTransfer.files);
form.onsubmit = (event) => {
  event.preventDefault();
  const fields = { file: picture.files[0], sender: sender.value };
  const request = (despite_warnings) => api("POST", "/api/references", formOf({ ...fields, despite_warnings }));
  const next = `/senders?${new URLSearchParams({ q: sender.value.trim() })}`;
  change(() => despiteWarnings(request), next, (refusal) => show(byId("fault"), refusal.message));
};

for (const reference of document.querySelectorAll("[data-reference]")) {
  const address = `/api/references/${reference.dataset.reference}/concerns`;
  const concerns = await api("GET", address).catch((refusal) => [refusal]);
  const name = reference.querySelector("small").textContent;
  const notices = concerns.map(({ message }) => element("p", `${name}: ${sentence(message)}`, "notice"));
  reference.closest(".panel").querySelector(".concerns").append(...notices);
}
