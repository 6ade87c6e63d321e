// A preset fills in the kind and metrics, and the kind decides which tests are offered.
document.addEventListener("DOMContentLoaded", () => {
  const [preset, kind, metrics, test] = ["preset", "kind", "metrics", "test"].map((name) => document.getElementById(`id_${name}`));
  if (!preset) return;

  function offerFittingTests() {
    for (const option of test.options) {
      option.hidden = option.disabled = !option.dataset.kinds.split(" ").includes(kind.value);
    }
    if (test.selectedOptions[0].disabled) test.value = "bootstrap";
  }

  preset.addEventListener("change", () => {
    const chosen = preset.selectedOptions[0].dataset;
    if (chosen.kind) [kind.value, metrics.value] = [chosen.kind, chosen.metrics];
    offerFittingTests();
  });
  // What is then typed by hand is meant as it stands.
  for (const field of [kind, metrics]) field.addEventListener("input", () => (preset.value = ""));
  // A neural metric that is deleted from the list loses its tick too.
  metrics.addEventListener("input", () => {
    const names = metrics.value.toLowerCase().split(",").map((spec) => spec.split(":")[0].trim());
    for (const tick of document.querySelectorAll("[name=models][checked]")) tick.checked = names.includes(tick.value.split(":")[0]);
  });
  kind.addEventListener("change", offerFittingTests);
  offerFittingTests();
});
