// Shows the challenge in hand, the buttons that decide it, and what has been changed.

import { drawPlays, element, find, redraw } from "./parts.js";

const JUST_S = 0.01;
const points = (value) => `${value ?? "?"}`.replace("-", "−");
const chosen = (name) => find(`[name=${name}]`).value;

export class Rulings {
  challenge = null; // stays in hand while the host looks at other cards

  // `send` sends one ruling. `now` gives the time of the frame on show.
  constructor({ isHost, open, send, undo, now }) {
    Object.assign(this, { isHost, open, send, undo, now });
    if (!isHost) return;
    find("#settle").onclick = () => this.rule({ kind: "challenge_settled", challenge: this.challenge.id });
    find("[name=pile]").onchange = () => this.#offerNeededCard();
    const answers = {
      give: (player) => ({ kind: "card_given", play: this.moment.play, player }),
      correct: () => ({ kind: "card_corrected", play: this.moment.play, card: chosen("corrected") }),
      add: (player) => this.#added(player || null),
    };
    for (const [id, ruling] of Object.entries(answers)) {
      find(`#${id} .choices`).onclick = ({ target }) => {
        if (!target.closest("button")) return;
        find(`#${id}`).close();
        this.rule(ruling(target.closest("button").value));
      };
    }
  }

  rule(ruling) {
    return this.send({ ...ruling, answers: this.challenge?.settled === false ? this.challenge.id : null });
  }

  draw(round, moment) {
    if (this.isHost && this.moment?.play !== moment.play) [this.unfolded, find("#outcome").hidden] = [false, true];
    Object.assign(this, { round, moment });
    this.#drawChallenge();
    if (this.isHost) this.#drawButtons();
    this.#drawChanges();
  }

  // Says what a ruling did to the numbers, or why it did nothing.
  sayOutcome(before, after) {
    const changes = after.players.flatMap((now) => {
      const was = before.players.find((each) => each.name === now.name) ?? now;
      if (was.score !== now.score) return `${now.name}: ${points(was.score)} → ${points(now.score)}`;
      return was.center === now.center ? [] : `${now.name}: ${was.center} → ${now.center} in the center`;
    });
    const made = after.rulings.find((line) => !before.rulings.some((each) => each.id === line.id));
    find("#outcome").hidden = !made || "challenge" in made.subject;
    find("#outcome span").textContent = changes.join(", ") || made?.note || "No score has changed.";
    find("#outcome button").onclick = () => this.undo(made.id);
  }

  #drawChallenge() {
    const { round, moment } = this;
    if (moment.challenge !== null) this.recent = moment.recent;
    this.challenge = round.challenges.find((each) => each.id === (moment.challenge ?? this.challenge?.id)) ?? null;
    find("#challenge").hidden = !this.challenge;
    if (!this.challenge) return;
    const { player, note, outcome, settled, ruled_on } = this.challenge;
    const told = (settled || !this.isHost) && element("span", {}, outcome);
    redraw(find("#challenge p"), [`⚑ ${player ?? "Someone"} challenges${note ? `: “${note}”` : ""}`, told]);
    drawPlays(find("#challenge .plays"), round.plays.filter((play) => this.recent.includes(play.id)), moment, this.open);
    if (!this.isHost) return;
    Object.assign(find("#settle"), { hidden: settled, textContent: ruled_on ? "Finish the challenge" : "Leave it as it is" });
    find("#settle").classList.toggle("primary", ruled_on);
    find("#play").classList.toggle("primary", settled || !ruled_on);
  }

  // The answers to the page's question are in view. The rest are a tap away, but for a challenge, which may be about any.
  #drawButtons() {
    const { round, moment } = this;
    const [play, won, lost] = [moment.play, ...(moment.race ?? [])].map((id) => round.plays.find((each) => each.id === id && !each.voided));
    const button = (label, onclick, look = "") => element("button", { class: `button ${look}`, "data-key": label.replace(/\W/g, ""), onclick }, label);
    const ruling = (label, kind, fields = { play: play.id }) => button(label, () => this.rule({ kind, ...fields }));
    const asking = (label, id, prepare) => button(label, () => (prepare?.(), find(`#${id}`).showModal()));
    const flagged = ["illegal", "unsure"].includes(play?.verdict) && !moment.about_call;
    const answers = [
      flagged && !moment.judged && ruling("It was a foul", "foul_upheld"),
      flagged && ruling("No foul", "foul_dismissed"),
      moment.work_foul !== null && !moment.judged && ruling("No foul", "work_foul_dismissed", { foul: moment.work_foul }),
      lost?.player && lost.player !== won.player && ruling(`No, ${lost.player} was first`, "card_given", { play: won.id, player: lost.player }),
      (play?.late || play?.may_be_late) && ruling("It was in time", "call_moved", { t: Math.max(play.t + JUST_S, round.call) }),
      play?.may_be_late && ruling("It was too late", "call_moved", { t: Math.max(0, Math.min(play.t - JUST_S, round.call)) }),
    ];
    const others = [
      play && round.players.length && asking("Change player", "give"),
      play && asking("Change card", "correct", () => (find("[name=corrected]").value = play.card)),
      play && !flagged && (play.verdict === "quiet" ? ruling("No foul", "foul_dismissed") : ruling("It was a foul", "foul_upheld")),
      play && ruling("Don’t count it", "card_voided"),
      (moment.play === null || moment.about_call) && button("Move the call here", () => this.rule({ kind: "call_moved", t: this.now() })),
      asking("Add a card", "add", () => this.#offerPiles()),
    ];
    const unfold = () => {
      this.unfolded = true;
      this.#drawButtons();
    };
    const all = this.unfolded || this.challenge?.settled === false || moment.play === null;
    redraw(find("#rulings"), [...answers, ...(all ? others : [button("Fix something else", unfold, "quiet")])]);
  }

  #offerPiles() {
    const { round, moment } = this;
    const open = round.piles.filter((pile) => pile.needs);
    const fresh = Math.max(1000, ...round.piles.map((pile) => pile.id)) + 1; // clear of the numbers that the camera will give
    const options = open.map(({ id, name }) => new Option(name, id, false, id === moment.pile));
    find("[name=pile]").replaceChildren(...options, new Option("a new pile", fresh));
    this.#offerNeededCard();
  }

  #pile() {
    return this.round.piles.find((pile) => pile.id === Number(chosen("pile")));
  }

  #offerNeededCard() {
    find("[name=added]").value = this.#pile()?.needs ?? find("[name=added] option").value;
  }

  // The card that the pile needs goes into its place, whichever frame is on show.
  #added(player) {
    const [pile, card] = [this.#pile(), chosen("added")];
    const t = card === pile?.needs ? Math.max(pile.earliest_s, Math.min(this.now(), pile.latest_s ?? this.round.call ?? Infinity)) : this.now();
    return { kind: "card_added", pile: Number(chosen("pile")), card, player, t };
  }

  #drawChanges() {
    const button = (label, id, onclick) => element("button", { class: "button small", "data-key": label + id, onclick }, label);
    const lines = this.round.rulings.map(({ id, author, text, undone, undoable, subject }) =>
      element(
        "li",
        {},
        element(undone ? "s" : "span", { class: "grow" }, `${author} ${text}`),
        button("Watch", id, () => this.open(subject)),
        this.isHost && undoable && button("Undo", id, () => this.undo(id)),
      ),
    );
    redraw(find("#changes ol"), lines.reverse());
    find("#changes").hidden = !lines.length;
  }
}
