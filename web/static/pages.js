// What every page does: stay up to date, and send its forms without leaving.
import { morph } from "./morph.js";
import { noticeAlerts } from "./sound.js";
import "./picture.js";
import "./tally.js";

const page = document.getElementById("page");
const OFFLINE = "The referee is not answering, so that was not saved.";
let toastTimer;
let queue = Promise.resolve();

export function toast(text, { bad = false, seconds = bad ? 6 : 3 } = {}) {
  const box = document.getElementById("toast");
  box.textContent = text ? text[0].toUpperCase() + text.slice(1) : "";
  box.classList.toggle("bad", bad);
  box.hidden = !text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (box.hidden = true), seconds * 1000);
}

// One at a time and in order: a count typed just before "Accept" must arrive first.
function inTurn(task) {
  const result = queue.then(task);
  queue = result.catch(() => {});
  return result;
}

/** Sends a form's body or plain JSON. Resolves to the answer, or to null once the refusal has been shown. */
export function post(url, data = {}) {
  const isForm = data instanceof FormData || data instanceof URLSearchParams;
  const request = isForm ? { body: data } : { body: JSON.stringify(data), headers: { "Content-Type": "application/json" } };
  return inTurn(async () => {
    const response = await fetch(url, { method: "POST", ...request }).catch(() => null);
    const answer = await response?.json().catch(() => ({}));
    if (response?.ok) return answer;
    toast(response ? (answer.error ?? response.statusText) : OFFLINE, { bad: true });
    return null;
  });
}

/** `force` redraws even if nothing has changed, which puts back whatever a refused change had moved. */
export function refresh({ force = false } = {}) {
  return inTurn(async () => {
    if (!page.dataset.stamp || (document.querySelector(".dragging") && !force)) return;
    const headers = force ? {} : { "X-Stamp": page.dataset.stamp };
    const response = await fetch(location.href, { headers, signal: AbortSignal.timeout?.(15000) }).catch(() => null);
    document.getElementById("offline").hidden = response !== null;
    if (!response || response.status === 204 || response.status >= 500) return;
    if (response.redirected || !response.ok) return location.reload();
    const fresh = new DOMParser().parseFromString(await response.text().catch(() => ""), "text/html");
    if (!fresh.getElementById("page")) return; // cut off on the way
    morph(page, fresh.getElementById("page"));
    document.title = fresh.title;
    noticeAlerts();
  });
}

async function keepFresh() {
  try {
    if (!document.hidden) await refresh();
  } finally {
    setTimeout(keepFresh, Number(page.dataset.every));
  }
}

async function send(form, submitter) {
  const fields = new FormData(form);
  if (submitter?.name) fields.set(submitter.name, submitter.value);
  const body = form.enctype === "multipart/form-data" ? fields : new URLSearchParams(fields);
  const resets = "reset" in form.dataset;
  if (resets) form.reset();
  if (form.dataset.busy) toast(form.dataset.busy, { seconds: 120 });
  form.closest("dialog")?.close();

  const answer = await post(form.getAttribute("action"), body);
  if (answer === null) {
    if ("auto" in form.dataset) form.reset();
    else if (resets) restore(form, fields);
  } else if (answer.go_to) return location.assign(answer.go_to);
  else if (!page.dataset.stamp) return location.reload();
  else if (answer.message || form.dataset.busy) toast(answer.message);
  await refresh();
}

function restore(form, fields) {
  for (const input of form.querySelectorAll("input:not([type])")) input.value ||= fields.get(input.name);
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.method !== "post" || event.submitter?.formMethod === "dialog") return;
  event.preventDefault();
  if (!form.dataset.confirm || confirm(form.dataset.confirm)) send(form, event.submitter);
});

document.addEventListener("change", ({ target }) => {
  if (target.form && "auto" in target.form.dataset && target.form.reportValidity()) send(target.form);
});

document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("input:not([type=radio], [type=number]), select, textarea");
  if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey || !/^[a-z]$/i.test(event.key)) return;
  const button = document.querySelector(`[aria-keyshortcuts="${event.key.toLowerCase()}"]`);
  if (!button || document.querySelector("dialog[open]")) return;
  event.preventDefault();
  event.target.blur(); // sends a number that is still being typed
  button.click();
});

if (page.dataset.stamp) keepFresh();
