// The form's fields: changing the benchmark without losing what was typed, protocols, and choosing a file.

const $ = (id) => document.getElementById(id);
const form = $("submission");
const OF_ANY_BENCHMARK = ["memory", "run_name", "harness_version", "link", "contact", "method", "replaces", "audience"];
const typed = new Map(); // by benchmark, for when it is chosen again
let shown = $("benchmark").querySelector("[selected]").value;
let fromProtocol = {};
let keptFiles = null;

export function values() {
  const controls = [...$("details").elements].filter(({ name }) => name && name !== "file");
  return Object.fromEntries(controls.map(({ name, value }) => [name, value]));
}

export function fill(fields) {
  for (const [name, value] of Object.entries(fields)) {
    if (name !== "benchmark" && form.elements[name]) form.elements[name].value = value;
  }
  // What was meant for a team that is not on offer any more must not go out in public instead.
  if (fields.audience?.includes(" ") && $("audience")?.value !== fields.audience && $("file")) {
    throw new Error("That upload was for a team. Sign in as one of its members, or it will be public.");
  }
  explainAudience();
}

export function explainAudience() {
  if (!$("audience")) return;
  const [visibility] = $("audience").value.split(" ");
  for (const note of form.querySelectorAll("[data-audience]")) note.hidden = note.dataset.audience !== visibility;
}

/** Swaps in another benchmark's fields. The address follows if `remember` is set. */
export async function showBenchmark(key, remember = true) {
  if (key === shown) return void ($("benchmark").value = key);
  const address = `${location.pathname}?${new URLSearchParams({ benchmark: key })}`;
  const response = await fetch(address).catch(() => null);
  if (!response?.ok) {
    $("benchmark").value = shown;
    throw new Error("The portal did not answer, so the benchmark is as it was.");
  }
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const before = values();
  const common = OF_ANY_BENCHMARK.filter((name) => name in before).map((name) => [name, before[name]]);
  typed.set("any", { ...typed.get("any"), ...Object.fromEntries(common) }).set(shown, before);
  keptFiles = $("file")?.files ?? keptFiles;
  form.replaceChildren(...page.getElementById("submission").childNodes);
  $("other-ways").replaceWith(page.getElementById("other-ways"));
  shown = key;
  fromProtocol = {};
  if ($("file") && keptFiles) $("file").files = keptFiles;
  if (remember) history.pushState({ benchmark: key }, "", address);
  $("benchmark").focus();
  fill({ harness: before.harness ?? "", ...typed.get(key), ...typed.get("any") });
}

export function followProtocol(button) {
  const fixed = { harness: button.textContent, ...JSON.parse(button.dataset.protocol) };
  for (const [name, value] of Object.entries(fromProtocol)) {
    if (form.elements[name].value === value) form.elements[name].value = "";
  }
  fromProtocol = Object.fromEntries(Object.entries(fixed).filter(([name]) => form.elements[name]));
  fill(fromProtocol);
  $("harness-advice").textContent = "";
}

export async function adviseOnHarness(name) {
  const response = await fetch(`${form.dataset.advice}?${new URLSearchParams({ name })}`).catch(() => null);
  $("harness-advice").textContent = response?.ok ? (await response.json()).warning : "";
}

/** A sample is of the demo release. A browser may have saved it under a name like "valid (1).zip". */
export function noticeSample(fileName) {
  const plainName = fileName.replace(/ ?\(\d+\)/, "");
  const isSample = [...document.querySelectorAll("[data-sample]")].some((link) => link.textContent === plainName);
  const demo = form.querySelector("[data-demo]");
  if (isSample && demo) demo.selected = true;
}

export function acceptDrops(onFiles) {
  const wanted = (event) => $("drop") && event.dataTransfer.types.includes("Files");
  document.addEventListener("dragover", (event) => {
    if (!wanted(event)) return;
    event.preventDefault();
    $("drop").classList.add("over");
  });
  document.addEventListener("dragleave", () => $("drop")?.classList.remove("over"));
  document.addEventListener("drop", (event) => {
    if (!wanted(event)) return;
    event.preventDefault();
    $("drop").classList.remove("over");
    if (!$("details").disabled) onFiles(event.dataTransfer.files);
  });
}

history.replaceState({ benchmark: shown }, "");
$("benchmark").value = shown; // whatever the browser restored, the fields are this benchmark's
