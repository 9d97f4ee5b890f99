// Correcting a counted card, and typing the cards left.

document.addEventListener("click", ({ target }) => {
  const card = target.closest("[data-card]")?.dataset.card;
  const dialog = document.getElementById("whose");
  if (card === undefined || !dialog) return;
  const { spread, photo, cards } = target.closest("[data-spread]").dataset;
  const form = dialog.querySelector("form");
  const missed = card === "new";
  const fields = { photo, cards, card: missed ? 0 : card, action: missed ? "add" : "give" };
  for (const [name, value] of Object.entries(fields)) form.querySelector(`input[name=${name}]`).value = value;
  form.setAttribute("action", spread);
  form.querySelector("h2").textContent = missed ? "Whose card was missed?" : "Whose card is it?";
  form.querySelector("[value=remove]").hidden = missed;
  dialog.showModal();
});

const SECOND_DIGIT_MS = 900;
let last = { pad: null, digit: "", at: 0 };

document.addEventListener("keydown", (event) => {
  const pad = event.target.closest(".pad");
  if (!pad || event.ctrlKey || event.metaKey || !/^[0-9c]$/i.test(event.key)) return;
  const choice = (value) => pad.querySelector(`[value="${value}"]`);
  const follows = last.pad === pad && event.timeStamp - last.at < SECOND_DIGIT_MS;
  const chosen = (follows && choice(last.digit + event.key)) || choice(/c/i.test(event.key) ? "called" : event.key);
  last = { pad, digit: event.key, at: event.timeStamp };
  chosen?.focus();
  chosen?.click();
});

document.addEventListener("focusin", ({ target }) => target.matches(".count input") && target.select());
