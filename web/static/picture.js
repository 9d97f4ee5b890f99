// The live picture. The next is asked for only when the last has arrived, so a slow link never builds a backlog.
const onHost = ["127.0.0.1", "localhost"].includes(location.hostname);
const PAUSE_MS = onHost ? 100 : 400;

async function showNext() {
  const image = document.querySelector("[data-picture]");
  if (!image || document.hidden) return;
  const size = image.clientWidth * devicePixelRatio > 1200 ? "large" : "small";
  const response = await fetch(`${image.dataset.picture}?size=${size}`);
  if (response.status !== 200) return;
  const [previous, next] = [image.src, new Image()];
  next.src = URL.createObjectURL(await response.blob());
  await next.decode();
  image.src = next.src;
  URL.revokeObjectURL(previous);
}

(async function keepShowing() {
  await showNext().catch(() => {});
  setTimeout(keepShowing, PAUSE_MS);
})();
