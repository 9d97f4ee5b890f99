// Runs the replay page: holds the round and the moment on show, and keeps the panels in step with them.

import { post, showStale, shown, toast } from "../pages.js";
import { CallStrip } from "./call.js";
import { drawLabels } from "./labels.js";
import { clock, drawPlays, element, find } from "./parts.js";
import { Player } from "./player.js";
import { Rulings } from "./rulings.js";
import { Timeline } from "./timeline.js";

const ZOOM = 2.6;
const SLOW = 0.3;
const LEAD_IN_S = 1.5;
const NEARBY_S = 2.5;
const POLL_MS = 2000;

const page = document.querySelector(".review");
const { api, call: callWord } = page.dataset;
const isHost = "host" in page.dataset;
const ofThisRound = new URLSearchParams({ round: shown()["X-Round"] }); // for what is fetched with no headers

let round = null;
let moment = null;
let subject = {};
let askedFor = 0; // the time on show when there is no video of it
let untouched = true; // nobody has moved the picture since it opened
let opened = 0;
let refreshes = 0;
let drawn = 0;

const now = () => player.t ?? askedFor;
const stillAt = (t) => `${api}/still?t=${t}&${ofThisRound}`;
const player = new Player(find(".stage"), { onFrame: drawFrame, onEdge: carryOn, stillAt });
const timeline = new Timeline(open, callWord);
const rulings = new Rulings({ isHost, open, now, send: rule, undo: (id) => change(`/rulings/${id}/undo`, {}) });
const strip = new CallStrip(callWord, player.video, { show: (t) => player.seek(t), move: isHost && ((t) => rulings.rule({ kind: "call_moved", t })) });

async function ask(path) {
  const response = await fetch(api + path, { headers: shown() }).catch(() => {
    throw new Error("The referee is not answering. Try again when it is back.");
  });
  const answer = await response.json();
  if (answer.stale) showStale(answer.error, answer.stale); // this number now belongs to another round
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

const askMoment = (wanted) => ask(`/moment?${new URLSearchParams(wanted)}`);
const stretch = (frames) => [frames[0], frames.at(-1) + 0.003];

async function open(wanted) {
  const turn = ++opened;
  page.setAttribute("aria-busy", "true");
  try {
    const [found, latest] = await Promise.all([askMoment(wanted), ask("/review")]);
    const [start, end] = stretch(found.frames);
    const url = `${api}/clip?start=${start}&end=${end}&${ofThisRound}`;
    const withSound = isHost && found.about_call && latest.sound !== null;
    if (turn !== opened || !(await player.load(withSound ? `${url}&sound` : url, found.frames))) return true;
    if (found.about_call !== moment?.about_call) find("#slow").checked = !withSound;
    [round, moment, askedFor] = [latest, found, Number(wanted.t ?? found.t)];
    // Named by its id, so that the subject stays the same as the round goes on.
    const named = ["challenge", "play", "work_foul"].find((name) => found[name] !== null);
    subject = named ? { [named]: found[named] } : found.about_call ? { call: "" } : { ["until" in wanted ? "until" : "t"]: found.t };
    history.replaceState(null, "", `?${new URLSearchParams({ ...subject, ...("t" in wanted && { t: askedFor }) })}`);
    find("#download").href = `${url}&download`;
    page.classList.toggle("no-video", !player.frames.length);
    find("#scrub").max = Math.max(player.frames.length - 1, 0);
    player.video.muted = !withSound;
    drawMarks();
    drawRound();
    applyView();
    player.seek(askedFor);
    untouched = true;
    if (turn > 1) find("h1").scrollIntoView({ block: "nearest", behavior: "smooth" });
    return true;
  } catch (error) {
    toast(error.message, { bad: true });
    return false;
  } finally {
    if (turn === opened) page.removeAttribute("aria-busy");
  }
}

// Stepping off the end of a clip goes on into the next, and over any gap.
async function carryOn(direction) {
  if (page.hasAttribute("aria-busy")) return;
  const from = now();
  const span = direction > 0 ? round.video.find(([, end]) => end > from + 0.05) : round.video.findLast(([start]) => start < from - 0.01);
  if (!span || !(await open({ ...subject, t: Math.max(span[0], Math.min(from, span[1] - 0.01)) }))) return;
  const { frames } = player;
  const index = direction > 0 ? frames.findIndex((t) => t > from + 0.001) : frames.findLastIndex((t) => t < from - 0.001);
  if (index >= 0) player.show(index);
}

function rule(ruling) {
  return change("/rulings", { ...ruling, clip: player.frames.length ? stretch(player.frames) : null });
}

async function change(path, body) {
  if (page.classList.contains("ruling")) return; // a double tap is one ruling
  page.classList.add("ruling");
  try {
    const before = round;
    if (!(await post(api + path, body))) return;
    await refresh();
    rulings.sayOutcome(before, round);
  } finally {
    page.classList.remove("ruling");
  }
}

async function refresh() {
  const [turn, asked] = [opened, ++refreshes];
  const latest = await ask("/review");
  const told = (each) => JSON.stringify([each.plays, each.call, each.challenges, each.rulings]);
  // The play on show may have been undone, or revised away.
  const found = told(latest) === told(round) ? moment : await askMoment(subject).catch(() => askMoment({ t: now() }));
  // A slow poll from before a ruling must not put back what the ruling changed.
  if (turn !== opened || asked < drawn) return;
  drawn = asked;
  if (JSON.stringify(latest) === JSON.stringify(round)) return;
  const marksMoved = JSON.stringify(found.marks) !== JSON.stringify(moment.marks);
  [round, moment] = [latest, found];
  if (marksMoved) drawMarks();
  drawRound();
}

function drawRound() {
  find("h1").textContent = moment.title;
  find("#answer").textContent = moment.text;
  find("#remark").textContent = moment.remark;
  const beside = (play) => (moment.pile === null ? Math.abs(play.t - moment.t) < NEARBY_S : play.pile === moment.pile);
  find("#pile").ariaLabel = moment.pile === null ? "Cards that landed about then" : "This pile, from the bottom up";
  drawPlays(find("#pile"), round.plays.filter(beside), moment, open);
  for (const panel of [timeline, rulings, strip]) panel.draw(round, moment);
  drawFrame();
}

function drawMarks() {
  const marks = moment.marks.map(({ label, t, place }) =>
    element(
      "button",
      { onclick: () => (player.holds(t) ? player.seek(t) : open({ ...subject, t })) },
      element("img", { src: `${stillAt(t)}&x=${place[0]}&y=${place[1]}`, alt: "", onerror: (event) => event.target.remove() }),
      element("span", {}, `${label} `, element("time", { class: "muted" }, clock(t, 2))),
    ),
  );
  find("#marks").replaceChildren(...marks);
}

function drawFrame() {
  if (!moment) return;
  untouched &&= Math.abs(now() - askedFor) < 0.03 || !player.holds(askedFor);
  find("#time").textContent = clock(now(), 2);
  find("#scrub").value = player.index;
  find("#play").textContent = player.playing ? "Pause" : "Play";
  timeline.point(now());
  strip.point(now());
  drawLabels(round, moment, now());
}

function applyView() {
  const place = find("#zoom").checked && player.frames.length ? moment?.place : null;
  find("#zoom").parentNode.hidden = !moment?.place;
  player.lookAt(place, ZOOM);
  player.speed = find("#slow").checked ? SLOW : 1;
  page.classList.toggle("zoomed", Boolean(place));
}

function replay() {
  const recent = round.plays.filter((play) => moment.recent.includes(play.id));
  const times = [...moment.marks, ...recent].map((each) => each.t).filter((t) => player.holds(t));
  player.seek("until" in subject ? 0 : Math.min(askedFor, ...times) - LEAD_IN_S);
  untouched = false;
  player.play();
}

// The page opens on the moment itself, so the first Play begins a little before it.
function playOrPause() {
  if (player.playing) player.show(player.index);
  else if (untouched || player.index === player.frames.length - 1) replay();
  else player.play();
}

find("#back").onclick = () => player.step(-1);
find("#forward").onclick = () => player.step(1);
find("#play").onclick = playOrPause;
find("#scrub").oninput = (event) => player.show(Number(event.target.value));
find(".view").onchange = applyView;
find("#to-tv")?.addEventListener("click", async () => {
  const answer = await post(`${api}/tv?${new URLSearchParams(player.holds(moment.t) ? subject : { t: now() })}`);
  if (answer) toast(answer.message);
});

// Dragging across the picture steps through it, like a jog wheel.
find(".stage").onpointerdown = (down) => {
  const from = player.index;
  const move = (event) => {
    const index = Math.max(0, Math.min(player.frames.length - 1, from + Math.trunc((event.clientX - down.clientX) / 14)));
    if (index !== player.index && Math.abs(event.clientX - down.clientX) > 8) player.show(index);
  };
  const held = new AbortController();
  addEventListener("pointermove", move, { signal: held.signal });
  for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => held.abort(), { signal: held.signal });
};

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("dialog")) return;
  const stride = event.shiftKey ? 10 : 1;
  const action = {
    ArrowLeft: () => player.step(-stride),
    ArrowRight: () => player.step(stride),
    " ": event.target.matches("button, a, summary, [type=checkbox]") ? null : playOrPause,
    k: playOrPause,
    r: replay,
    s: () => find("#slow").click(),
    z: () => find("#zoom").click(),
    o: () => find("#labels").click(),
  }[event.key];
  if (!action || !moment) return;
  event.preventDefault();
  action();
});

const asked = Object.fromEntries(new URLSearchParams(location.search));
if (!(await open(asked)) && location.search) await open({});
if ("until" in subject) replay();
setInterval(() => moment && !document.hidden && refresh().catch(() => {}), POLL_MS);
