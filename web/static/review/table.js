// The table as the referee believes it stood at one time: drawn beside the video, and marked over it.

import { byPile, card, colour, element, placed, pretty, redraw } from "./parts.js";

const SHOWN_FOR_S = 2; // a card that was picked up again; the log does not say just when

function topsAt(plays, t) {
  const lies = (play) => !play.voided && play.t <= t + 0.002 && (!play.withdrawn || t < play.t + SHOWN_FOR_S);
  const standing = plays.filter((play) => lies(play) && !(play.verdict === "race" && play.withdrawn));
  return [...byPile(standing).values()].map((pile) => pile.at(-1));
}

export class Table {
  #drawn = null;

  constructor(map, overlay, open) {
    this.map = map;
    this.overlay = overlay;
    this.open = open;
  }

  draw(round, moment, t) {
    const tops = topsAt(round.plays, t);
    const state = JSON.stringify([tops, moment.pile, round.plays.length]);
    if (state === this.#drawn) return;
    this.#drawn = state;
    const spread = spreadOut(round.plays);
    redraw(
      this.map,
      tops.map((play) =>
        element(
          "button",
          {
            "data-verdict": play.verdict,
            style: placed(spread(play.place)),
            "aria-label": `Pile ${play.pile}, showing ${pretty(play.card)}`,
            "aria-current": play.pile === moment.pile && "true",
            "data-key": `pile${play.pile}`,
            onclick: () => this.open({ play: play.id }),
          },
          card(play.card),
          element("small", {}, `${play.pile}${play.verdict === "illegal" ? " !" : ""}`),
        ),
      ),
    );
    this.map.classList.toggle("crowded", byPile(round.plays).size > 14);
    redraw(
      this.overlay,
      tops.map((play) =>
        element(
          "div",
          {
            class: `halo${play.pile === moment.pile ? " chosen" : ""}`,
            "data-verdict": play.verdict,
            style: `${placed(play.place)}; --player: ${colour(play.player)}`,
            onclick: () => this.open({ play: play.id }),
          },
          element("span", {}, pretty(play.card), element("em", {}, label(play))),
        ),
      ),
    );
  }
}

function label(play) {
  return (play.player ? ` ${play.player}` : "") + (play.verdict === "illegal" ? " · foul" : "");
}

// The foundations fill only the middle of the picture, so the drawing is stretched to the part that they use.
function spreadOut(plays) {
  const ranges = [0, 1].map((axis) => {
    const values = plays.map((play) => play.place[axis]);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    return { middle: (low + high) / 2, size: Math.max(high - low, 0.3) };
  });
  return (place) => ranges.map(({ middle, size }, axis) => 0.5 + (place[axis] - middle) / size);
}
