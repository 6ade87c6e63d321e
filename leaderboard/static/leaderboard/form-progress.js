// Shows which step the server is at while a form's files are read; see web/progress.py.
// The browser itself sends the form, so every button and answer works as without this file.
{
  const POLL_MILLISECONDS = 300;
  // A screen reader hears each new kind of step at once, and the rest of a series only this often.
  const SPEAK_MILLISECONDS = 4000;

  const panel = document.getElementById("form-progress");
  const text = document.getElementById("form-progress-text");
  const spoken = document.getElementById("form-progress-spoken");
  const bar = panel.querySelector("progress");
  const form = panel.closest("form");
  const idInput = Object.assign(document.createElement("input"), { type: "hidden", name: "_progress" });
  form.append(idInput);

  // The id of the sending that is under way, or "".
  let currentId = "";
  let lastSpoken = {};

  function randomId() {
    const bytes = crypto.getRandomValues(new Uint8Array(16));
    return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  }

  function sendingStep() {
    const files = [...form.querySelectorAll("input[type=file]")].flatMap((input) => [...input.files]);
    if (!files.length) return { action: "Sending", text: "Sending the form" };
    const megabytes = files.reduce((sum, file) => sum + file.size, 0) / 1e6;
    const size = megabytes < 0.1 ? "" : ` (${megabytes.toFixed(1)} MB)`;
    return { action: "Sending", text: `Sending the ${files.length > 1 ? "files" : "file"}${size}` };
  }

  function show(step) {
    if (text.textContent !== step.text) text.textContent = step.text;
    if (step.total > 1) bar.value = (step.number - 1) / step.total;
    else bar.removeAttribute("value");
    const isDue = step.action !== lastSpoken.action || Date.now() - lastSpoken.time > SPEAK_MILLISECONDS;
    if (isDue && spoken.textContent !== step.text) {
      spoken.textContent = step.text;
      lastSpoken = { action: step.action, time: Date.now() };
    }
  }

  // Not `disabled`: that would take away the focus, and keep the pressed button's name from the server.
  function setBusy(isBusy) {
    panel.hidden = !isBusy;
    for (const button of form.querySelectorAll("[type=submit]")) button.ariaDisabled = isBusy ? "true" : null;
  }

  async function follow(id) {
    while (id === currentId) {
      await new Promise((resume) => setTimeout(resume, POLL_MILLISECONDS));
      try {
        const response = await fetch(`${panel.dataset.address}?${idInput.name}=${id}`);
        const step = await response.json();
        if (step.text && id === currentId) show(step);
      } catch {
        // The form's own request may still succeed; ask again.
      }
    }
  }

  function restore() {
    currentId = "";
    lastSpoken = {};
    text.textContent = spoken.textContent = "";
    setBusy(false);
  }

  form.addEventListener("submit", (event) => {
    if (currentId) return event.preventDefault();
    currentId = idInput.value = randomId();
    setBusy(true);
    show(sendingStep());
    follow(currentId);
  });
  // The user came back to the page as they left it, or pressed the browser's Stop.
  window.addEventListener("pageshow", (event) => event.persisted && restore());
  window.navigation?.addEventListener("navigateerror", restore);
}
