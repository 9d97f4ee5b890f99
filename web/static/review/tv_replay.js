// Plays moments on the TV. Like the rest of that page, it uses nothing newer than 2015.
(function () {
  var EVERY_MS = 700;
  var ANSWER_MS = 8000;
  var HOLD_MS = 1200; // on the last frame
  var STALLED_MS = 10000;
  var ZOOM = 2.4;
  var RING = 0.22; // of the picture's height

  var box = document.createElement("section");
  box.id = "tv-replay";
  box.hidden = true;
  box.setAttribute("aria-label", "Replay");
  box.innerHTML = "<h2></h2><div><video muted playsinline></video><i></i><small></small><ol></ol></div><p></p>";
  document.body.appendChild(box);
  var video = find("video");
  var playing = null; // {address, asked, moment, speeds, movedAt}; `asked` says that the host asked for it

  function find(selector) {
    return box.querySelector(selector);
  }

  function get(address, then) {
    var request = new XMLHttpRequest();
    request.open("GET", address);
    request.timeout = ANSWER_MS;
    request.onloadend = function () {
      then(request.status === 200 ? JSON.parse(request.responseText) : null);
    };
    request.send();
  }

  function begin(address, asked) {
    var mine = (playing = { address: address, asked: asked, movedAt: Date.now() });
    get(address, function (moment) {
      if (playing !== mine) return;
      if (!moment) return hide();
      mine.moment = moment;
      mine.speeds = moment.speeds.slice(asked ? 0 : -1);
      find("h2").textContent = moment.title;
      find("p").textContent = moment.text;
      find("ol").textContent = "";
      moment.marks.forEach(function (mark) {
        find("ol").appendChild(document.createElement("li")).textContent = mark.label;
      });
      if (video.getAttribute("src") !== moment.clip) video.src = moment.clip;
      box.hidden = false;
      document.body.classList.toggle("replaying", asked);
      layOut();
      playOnce();
    });
  }

  function playOnce() {
    var speed = playing.speeds.shift();
    find("small").textContent = speed < 1 ? "Slow motion" : "";
    if (video.readyState) video.currentTime = 0;
    video.defaultPlaybackRate = video.playbackRate = speed;
    start(playing.moment.sound && speed === 1);
  }

  // A browser that nobody has touched refuses to play sound, so it plays without.
  function start(withSound) {
    video.muted = !withSound;
    var started = video.play();
    if (started) started.catch(function (error) {
      if (withSound && error.name === "NotAllowedError") start(false);
    });
  }

  function hide() {
    video.pause();
    box.hidden = true;
    document.body.classList.remove("replaying");
  }

  function slot() {
    return document.querySelector("[data-replay]");
  }

  // Plays whatever the page has left a box for. It is asked for afresh each time round, since a ruling changes its words.
  function fillSlot() {
    playing = null;
    if (slot()) begin(slot().getAttribute("data-replay"), false);
    else hide();
  }

  function layOut() {
    if (!playing || !playing.moment || !(playing.asked || slot())) return;
    var room = playing.asked ? { left: 0, top: 0, width: innerWidth, height: innerHeight } : slot().getBoundingClientRect();
    place(box, room.left, room.top + (playing.asked ? 0 : pageYOffset), room.width, room.height);
    box.style.fontSize = Math.min(room.width / 22, room.height / 22) + "px";
    var wide = find("div").clientWidth, high = find("div").clientHeight;
    var aspect = video.videoWidth / video.videoHeight || 16 / 9;
    var at = playing.moment.place;
    var width = at ? Math.max(wide, high * aspect * ZOOM) : Math.min(wide, high * aspect);
    var height = width / aspect, ring = height * RING;
    var left = offset(wide, width, at && at[0]), top = offset(high, height, at && at[1]);
    place(video, left, top, width, height);
    find("i").hidden = !at;
    if (at) place(find("i"), left + at[0] * width - ring / 2, top + at[1] * height - ring / 2, ring, ring);
  }

  function offset(room, size, at) {
    return size <= room ? (room - size) / 2 : Math.max(room - size, Math.min(0, room / 2 - at * size));
  }

  function place(element, left, top, width, height) {
    var style = element.style;
    style.left = left + "px";
    style.top = top + "px";
    style.width = width + "px";
    style.height = height + "px";
  }

  // The microphone must not take a replayed call for a new one.
  video.onplaying = video.onpause = function () {
    if (video.muted) return;
    var request = new XMLHttpRequest();
    request.open("POST", "/microphone/speaking");
    request.setRequestHeader("Content-Type", "application/json");
    request.send(JSON.stringify({ speaking: !video.paused }));
  };
  video.onloadedmetadata = window.onresize = layOut;
  video.ontimeupdate = function () {
    if (!playing || !playing.moment) return;
    playing.movedAt = Date.now();
    playing.moment.marks.forEach(function (mark, index) {
      find("ol").children[index].className = video.currentTime >= mark.t ? "passed" : "";
    });
  };
  video.onended = function () {
    var mine = playing;
    setTimeout(function () {
      if (playing === mine) (mine && mine.speeds && mine.speeds.length ? playOnce : fillSlot)();
    }, HOLD_MS);
  };
  video.onerror = function () {
    video.removeAttribute("src");
    hide();
  };

  function look() {
    get("/api/tv/replay", function (asked) {
      setTimeout(look, EVERY_MS);
      var wanted = slot() && slot().getAttribute("data-replay");
      if (asked && asked.id && asked.id !== sessionStorage.getItem("replayed")) {
        sessionStorage.setItem("replayed", asked.id);
        begin(asked.address, true);
      } else if (!playing || Date.now() - playing.movedAt > STALLED_MS || !(playing.asked || playing.address === wanted)) fillSlot();
      layOut();
    });
  }
  look();
})();
