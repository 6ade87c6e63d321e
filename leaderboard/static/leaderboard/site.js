// Comforts only: every page works without this file.

function addLocalTimes(root) {
  const format = { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit", timeZoneName: "short" };
  for (const time of root.querySelectorAll("time[datetime]:not(:has(small))")) {
    const local = document.createElement("small");
    local.textContent = ` (${new Date(time.dateTime).toLocaleString([], format)} your time)`;
    time.append(local);
  }
}

const parsed = (html) => new DOMParser().parseFromString(html, "text/html");

// Parts that are the same stay, so that a table keeps its place while a bar above it moves.
function replaceChanged(state, fresh) {
  const [before, after] = [[...state.childNodes], [...fresh.childNodes]];
  if (before.length !== after.length) return state.replaceChildren(...after);
  before.forEach((part, at) => part.isEqualNode(after[at]) || part.replaceWith(after[at]));
}

// A part that waits for a worker is fetched again until it no longer does.
async function followPending(pause = 200) {
  const state = document.querySelector("#state[data-pending]");
  if (!state) return;
  await new Promise((resume) => setTimeout(resume, pause));
  try {
    const response = await fetch(location.href);
    const fresh = parsed(await response.text()).querySelector("#state");
    if (response.ok && !fresh) return location.reload();
    if (fresh && fresh.innerHTML !== state.innerHTML) {
      state.toggleAttribute("data-pending", fresh.hasAttribute("data-pending"));
      replaceChanged(state, fresh);
      addLocalTimes(state);
    }
  } catch {
    // The site may be restarting; ask again.
  }
  followPending(Math.min(pause * 1.4, 3000));
}

function complain(form, text) {
  form.querySelector(".notice.error")?.remove();
  const notice = Object.assign(document.createElement("p"), { className: "notice error", role: "alert", textContent: text });
  form.prepend(notice);
  notice.scrollIntoView({ block: "center" });
}

// Shows progress, and keeps the chosen file when the form comes back with a refusal or a check.
function upload(form, button) {
  const input = form.querySelector("input[type=file]");
  const limit = Number(input.dataset.limit);
  if (input.files[0]?.size > limit) return complain(form, `The file is larger than the limit of ${limit / 1e6} MB.`);
  const request = new XMLHttpRequest();
  const progress = form.querySelector("progress");
  const body = new FormData(form, button);
  const setBusy = (busy) => {
    progress.hidden = !busy;
    form.querySelectorAll("button").forEach((each) => (each.disabled = busy));
  };
  request.upload.onprogress = (event) => (progress.value = event.loaded / event.total);
  request.onloadend = () => {
    const address = request.responseURL;
    if (address && new URL(address).pathname !== location.pathname) return location.assign(address);
    const fresh = parsed(request.responseText).querySelector("#upload");
    setBusy(false);
    if (!fresh) return complain(form, "The upload was not confirmed. Send it again: it will not count twice.");
    fresh.querySelector("input[type=file]")?.replaceWith(input);
    document.querySelector("#upload").replaceWith(fresh);
    addLocalTimes(fresh);
    fresh.tabIndex = -1;
    fresh.focus();
  };
  setBusy(true);
  request.open("POST", location.pathname);
  request.send(body);
}

document.addEventListener("submit", (event) => {
  if (!event.target.matches("[data-upload]")) return;
  event.preventDefault();
  upload(event.target, event.submitter);
});

// A file may be dropped anywhere on a page that has an upload form.
for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    const input = document.querySelector("[data-upload] input[type=file]");
    if (!input || !event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    input.classList.toggle("dragged", name === "dragover");
    if (name === "drop") input.files = event.dataTransfer.files;
  });
}

addLocalTimes(document);
followPending();
