// A round's scores and the live table: moving between a round's fields, correcting a counted card, and pointing at a pile.
// Saving a field is forms.js's work.
import { toast } from "./messages.js";

const steps = (box) => [...box.querySelectorAll("input[data-step]:enabled")];
const isBlank = (field) => field.value.trim() === "";
let usesKeys = matchMedia("(pointer: fine)").matches; // on a touch screen, a focus nobody asked for opens the keyboard

// Enter goes to the next field. After the last it saves the round, unless something is missing or in doubt.
function moveOn(field) {
  const box = field.closest(".tally, .mine");
  const next = steps(box).find((other) => field.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING);
  const accept = box.matches(".tally") && box.querySelector(".accept button");
  const missing = accept && steps(box).find((other) => other !== field && isBlank(other));
  if (next || missing) return (next || missing).focus();
  if (!accept || isBlank(field)) return field.blur();
  accept.focus();
  // Numbers that are checked against the camera's may be about to raise a question, which must be seen first.
  if (!box.hasAttribute("data-by-camera")) accept.form.requestSubmit(accept);
}

document.addEventListener("keydown", (event) => {
  const { target: field, key } = event;
  if (!field.matches("form.number input") || event.ctrlKey || event.metaKey || event.altKey) return;
  if (key === "Enter") {
    event.preventDefault();
    usesKeys = true;
    if (!event.repeat) moveOn(field);
  } else if (key.toLowerCase() === "c") {
    event.preventDefault();
    const button = document.getElementById(field.id.replace(/^[a-z]+/, "caller"));
    button?.form.requestSubmit(button);
  }
});

document.addEventListener("focusin", ({ target }) => target.matches(".number input") && target.select());

// Typing the very number that the camera guessed confirms it, though the browser sees no change.
let retyped = null;
document.addEventListener("input", ({ target }) => (retyped = target));
document.addEventListener("focusout", ({ target }) => {
  if (target === retyped && target.matches("form.number.unsure input") && target.value === target.defaultValue) {
    target.dispatchEvent(new Event("change", { bubbles: true }));
  }
  retyped = null;
});

// An emptied field goes back to the camera's number, even if that is the number it held.
document.addEventListener("referee:sent", ({ detail: { form, answer } }) => {
  const field = form.matches("form.number") && form.elements.value;
  if (field && answer && isBlank(field) && field !== document.activeElement) form.reset();
});

// A phone's number pad has no minus.
document.addEventListener("pointerdown", (event) => event.target.closest("[data-sign]") && event.preventDefault());
document.addEventListener("click", ({ target }) => {
  const field = target.closest("[data-sign]")?.nextElementSibling;
  if (!field) return;
  field.value = /^[-−]/.test(field.value) ? field.value.slice(1) : `-${field.value}`;
  field.setCustomValidity("");
  if (/\d/.test(field.value)) return field.dispatchEvent(new Event("change", { bubbles: true }));
  field.focus();
  field.setSelectionRange(field.value.length, field.value.length);
});

let cutShort = false; // so the rest of that number must not land in the next round

// A field that is taken away would save whatever part of a number it holds, to a round that is no longer on screen.
document.addEventListener("referee:redrawing", ({ detail }) => {
  const field = document.activeElement;
  if (!field?.matches("form.number input") || field.value === field.defaultValue || detail.fresh.getElementById(field.id)) return;
  toast(`The round moved on while you were typing, so “${field.value}” was not saved. Open it from Scores to change it.`, { bad: true });
  field.form.reset();
  cutShort = true;
});

// Whoever knows the next round's numbers types on before it has been drawn. Those keys wait here, and are then typed.
let accepting = null; // the form that was sent, until it is refused or its round has gone
const waitingKeys = [];

document.addEventListener("submit", ({ target }) => {
  if (target.matches(".tally[data-entering] [data-in-place]")) accepting = target;
});

function keepKey(event) {
  const isOurs = /^([-−\dc]|Enter|Tab|Backspace)$/.test(event.key) && !(event.ctrlKey || event.metaKey || event.altKey || event.shiftKey);
  if (!accepting || !isOurs || !event.isTrusted) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  if (!event.repeat && (waitingKeys.length || event.key !== "Enter")) waitingKeys.push(event.key);
}
addEventListener("keydown", keepKey, { capture: true });

function typeWaitingKeys() {
  accepting = null;
  while (waitingKeys.length && !accepting && document.activeElement.matches("form.number input")) {
    const [key, field] = [waitingKeys.shift(), document.activeElement];
    if (key === "Backspace") document.execCommand("delete");
    else if (/[-−\d]/.test(key)) document.execCommand("insertText", false, key);
    else field.dispatchEvent(new KeyboardEvent("keydown", { key: key === "c" ? key : "Enter", bubbles: true }));
  }
  if (!accepting) dropWaitingKeys();
}

function dropWaitingKeys() {
  accepting = null;
  if (waitingKeys.splice(0).some((key) => /\d/.test(key))) toast("What you typed just now was not saved. Type it again.", { bad: true });
}

document.addEventListener("referee:sent", ({ detail }) => detail.form === accepting && !detail.answer && dropWaitingKeys());

let entering = null;
function startEntering() {
  const box = document.querySelector(".tally[data-entering]");
  const fields = box && `${box.id} ${Boolean(box.querySelector(".hands.net"))}`;
  if (fields === entering) return;
  if (box && usesKeys && !cutShort && !box.hasAttribute("data-by-camera")) steps(box).find(isBlank)?.focus({ preventScroll: true });
  [entering, cutShort] = [fields, false];
  typeWaitingKeys();
}
document.addEventListener("referee:redrawn", startEntering);
startEntering();

function ask(dialog, fields) {
  for (const [name, value] of Object.entries(fields)) dialog.querySelector(`input[name=${name}]`).value = value;
  dialog.showModal();
}

document.addEventListener("click", ({ target }) => {
  const card = target.closest("[data-card]")?.dataset.card;
  const dialog = document.getElementById("whose");
  if (card === undefined || !dialog) return;
  const { spread, photo, cards } = target.closest("[data-spread]").dataset;
  const missed = card === "new";
  dialog.querySelector("[method=post]").setAttribute("action", spread);
  dialog.querySelector("h2").textContent = missed ? "Whose card was missed?" : "Whose card is it?";
  dialog.querySelector("[value=remove]").hidden = missed;
  ask(dialog, { photo, cards, card: missed ? 0 : card, action: missed ? "add" : "give" });
});

document.addEventListener("click", ({ target, clientX, clientY }) => {
  const picture = target.closest(".labelled #table-view .picture");
  const dialog = document.getElementById("whose-pile");
  if (!picture || !dialog) return;
  const { left, top, width, height } = picture.getBoundingClientRect();
  const { x = (clientX - left) / width, y = (clientY - top) / height } = target.closest(".own")?.dataset ?? {};
  ask(dialog, { x, y });
});

function showLabels() {
  const on = document.body.classList.toggle("labelled", localStorage.getItem("labels") === "on");
  document.getElementById("labels")?.setAttribute("aria-checked", on);
}
document.addEventListener("click", ({ target }) => {
  if (target.id !== "labels") return;
  localStorage.setItem("labels", target.getAttribute("aria-checked") === "true" ? "off" : "on");
  showLabels();
});
document.addEventListener("referee:redrawn", showLabels);
showLabels();
