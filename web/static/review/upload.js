// Sends a video, then follows the referee's progress through it.

const form = document.querySelector("#upload");
const [input, bar, status] = ["input", "progress", "[role=status]"].map((selector) => form.querySelector(selector));

function show(text, fraction = null) {
  status.textContent = text;
  bar.hidden = fraction === null;
  bar.value = fraction ?? 0;
  input.disabled = fraction !== null;
}

async function follow() {
  const progress = await fetch(form.dataset.api).then((response) => response.json(), () => null);
  if (!progress) {
    setTimeout(follow, 2000); // when it is back, it says what became of the video
    return show("The referee is not answering. Reload this page when it is back.");
  }
  const { state, name, fraction, rounds, message } = progress;
  if (state === "working") {
    show(`Scoring ${name}…`, fraction);
    setTimeout(follow, 700);
  } else if (state === "done") {
    const [first, last] = [rounds[0], rounds[rounds.length - 1]];
    show(`${name} was added as ${first === last ? `round ${first}` : `rounds ${first} to ${last}`}. ${message} `);
    const link = first === last ? { href: `/rounds/${first}/review`, textContent: "Watch the replay" } : { href: "/scores", textContent: "See the scores" };
    status.append(Object.assign(document.createElement("a"), link));
  } else {
    show(message);
  }
}

input.onchange = () => {
  const [file] = input.files;
  if (!file) return;
  if (file.size > Number(form.dataset.limit)) return show(`${file.name} is over the limit of ${form.dataset.limit / 1e9} GB.`);
  const request = new XMLHttpRequest(); // fetch can't tell how much has been sent
  request.open("POST", `${form.dataset.api}?name=${encodeURIComponent(file.name)}`);
  request.responseType = "json";
  request.upload.onprogress = (event) => show(`Sending ${file.name}…`, event.loaded / event.total);
  const askBeforeLeaving = (event) => event.preventDefault();
  addEventListener("beforeunload", askBeforeLeaving);
  request.onloadend = () => {
    removeEventListener("beforeunload", askBeforeLeaving);
    input.value = "";
    if (request.status === 202) follow();
    else show(request.response?.error ?? `${file.name}: the upload was interrupted, so no round was added. Choose it again.`);
  };
  show(`Sending ${file.name}…`, 0);
  request.send(file);
};

follow();
