// Opens the microphone while the referee wants sound, and sends that in order, timed like the pictures.
import { secondsByTheDate } from "./clock.js";

const RATE_HZ = 16000;
const REOPEN_MS = 3000;
const ANSWER_MS = 4000;
const MOST_QUEUED = 25; // five seconds; older sound is dropped, and the referee knows that it did not hear it
const RECENT_PIECES = 25;
// The browser's own processing would flatten a shout, or take it for noise.
const UNPROCESSED = { echoCancellation: false, noiseSuppression: false, autoGainControl: false, channelCount: 1 };
const FAULTS = {
  NotAllowedError: "The microphone was not allowed. Allow it in this site’s settings, beside the address, then reload.",
  NotFoundError: "No microphone was found. Plug one in.",
};
const NEEDS_A_TAP = "Tap this page to start the microphone.";

export class Microphone {
  /** `sender` names this load of the page. */
  constructor(sender) {
    Object.assign(this, { sender, track: null, context: null, queue: [], sending: false, opening: false, wanted: false });
    Object.assign(this, { failure: null, refused: false, triedAt: -Infinity });
    document.addEventListener("click", () => this.context?.resume());
  }

  get isOpen() {
    return this.track?.readyState === "live";
  }

  get fault() {
    return this.failure ?? (!this.opening && this.context?.state === "suspended" ? NEEDS_A_TAP : null);
  }

  /** Call it often, with whether the referee wants this page's sound. */
  want(wanted) {
    this.wanted = wanted;
    if (!wanted) {
      this.close();
      [this.failure, this.refused] = [null, false];
    } else if (!this.isOpen && !this.opening && !this.refused && performance.now() - this.triedAt > REOPEN_MS) this.open();
  }

  async open() {
    this.close();
    this.opening = true;
    try {
      const stream = await navigator.mediaDevices.getUserMedia({ audio: UNPROCESSED });
      [this.track] = stream.getAudioTracks();
      await this.connect(stream, (this.context = new AudioContext()));
      this.failure = null;
    } catch (error) {
      this.close();
      [this.failure, this.refused] = [FAULTS[error.name] ?? "The microphone can’t be opened. Trying again.", error.name === "NotAllowedError"];
    }
    [this.opening, this.triedAt] = [false, performance.now()];
    if (!this.wanted) this.close();
  }

  /** The context keeps the device's own rate, since some browsers can't join a microphone to any other. */
  async connect(stream, context) {
    await context.audioWorklet.addModule("/static/camera/samples.js");
    const every = Math.max(1, Math.round(context.sampleRate / RATE_HZ));
    const filter = new BiquadFilterNode(context, { type: "lowpass", frequency: (0.4 * context.sampleRate) / every });
    const samples = new AudioWorkletNode(context, "samples", { channelCount: 1, channelCountMode: "explicit", processorOptions: { every } });
    context.createMediaStreamSource(stream).connect(filter).connect(samples).connect(context.destination);
    const [rate, latencyMs] = [Math.round(context.sampleRate / every), 1000 * (this.track.getSettings().latency ?? 0)];
    let offsetsMs = [];
    samples.port.onmessage = ({ data }) => {
      offsetsMs = [...offsetsMs.slice(-RECENT_PIECES), performance.now() - 1000 * data.nowS]; // the quickest is the truest
      const t = secondsByTheDate(1000 * data.firstS + Math.min(...offsetsMs) - latencyMs);
      if (context !== this.context || this.track.muted) return;
      this.queue = [...this.queue.slice(-MOST_QUEUED), { body: data.samples, t, rate }];
      this.sendAll();
    };
  }

  close() {
    this.track?.stop();
    this.context?.close();
    Object.assign(this, { track: null, context: null, queue: [] });
  }

  async sendAll() {
    if (this.sending) return;
    this.sending = true;
    while (this.queue.length) {
      const { body, t, rate } = this.queue.shift();
      const said = new URLSearchParams({ sender: this.sender, t: t.toFixed(4), sent: Date.now() / 1000, rate });
      await fetch(`/camera/sound?${said}`, { method: "POST", body, signal: AbortSignal.timeout?.(ANSWER_MS) }).catch(() => {});
    }
    this.sending = false;
  }
}
