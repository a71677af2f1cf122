// The form's fields: changing the benchmark without losing what was typed, protocols, and choosing a file.

const $ = (id) => document.getElementById(id);
const form = $("submission");
const OF_ANY_BENCHMARK = ["memory", "run_name", "link", "contact", "method", "audience"];
const typed = new Map(); // by benchmark, for when it is chosen again
let shown = $("benchmark").querySelector("[selected]").value;
let keptFiles = null;

export function values() {
  const controls = [...$("details").elements].filter(({ name }) => name && name !== "file");
  return Object.fromEntries(controls.map(({ name, value }) => [name, value]));
}

export function fill(fields) {
  for (const [name, value] of Object.entries(fields)) {
    const control = form.elements[name];
    if (name === "benchmark" || !control) continue;
    control.value = value;
    if (value) unfold(control); // nothing is sent that the submitter has not had in view
  }
  explainAudience();
}

export function unfold(control) {
  const fold = control.closest("details");
  if (fold) fold.open = true;
}

/** Marks and unfolds the fields that a refusal is about. The portal starts each such sentence with the field's label. */
export function markRefused(message) {
  const isNamed = (label) => label.control && message.includes(`${label.textContent}: `);
  const controls = [...form.querySelectorAll(".field label")].filter(isNamed).map((label) => label.control);
  for (const control of controls) {
    control.setAttribute("aria-invalid", "true");
    unfold(control);
  }
  controls[0]?.focus();
}

/** Empties the fields that still hold an ended upload's values, so that the next upload does not inherit them. */
export function forget({ benchmark, release, audience, ...ended }) {
  if ($("audience") && $("audience").value === audience && !isPrivate({ audience })) {
    fill({ audience: ($("audience").querySelector("[selected]") ?? $("audience").options[0]).value });
  }
  for (const [name, value] of Object.entries(ended)) {
    if (form.elements[name]?.value === value) form.elements[name].value = "";
    for (const kept of typed.values()) {
      if (kept[name] === value) delete kept[name];
    }
  }
}

/** An audience is "private TEAM", "public TEAM" or "anyone". A form with no teams to offer has none. */
export function teamOf(audience) {
  return audience?.split(" ")[1];
}

export function isPrivate({ audience }) {
  return Boolean(audience?.startsWith("private "));
}

/** Whether a page's form can upload for this audience. A team is on offer only while a member is signed in. */
export function offers(audience, page = document) {
  const options = [...page.querySelectorAll("#audience option")];
  return !teamOf(audience) || options.some(({ value }) => value === audience);
}

export function explainAudience() {
  if (!$("audience")) return;
  const [visibility] = $("audience").value.split(" ");
  for (const note of form.querySelectorAll("[data-audience]")) note.hidden = note.dataset.audience !== visibility;
}

/** Swaps in another benchmark's fields. The address follows if `remember` is set. */
export async function showBenchmark(key, remember = true) {
  if (key === shown) return void ($("benchmark").value = key);
  const address = new URL(location.href);
  address.searchParams.set("benchmark", key);
  address.searchParams.delete("release");
  const page = await fetchForm(address).catch((error) => {
    $("benchmark").value = shown;
    throw error;
  });
  const before = values();
  const ownHarness = isProtocol(before.harness) ? {} : { harness: before.harness ?? "", harness_version: before.harness_version ?? "" };
  const common = OF_ANY_BENCHMARK.filter((name) => name in before).map((name) => [name, before[name]]);
  typed.set("any", { ...typed.get("any"), ...Object.fromEntries(common) }).set(shown, before);
  keptFiles = $("file")?.files ?? keptFiles;
  form.replaceChildren(...page.getElementById("submission").childNodes);
  $("other-ways").replaceWith(page.getElementById("other-ways"));
  shown = key;
  if ($("file") && keptFiles) $("file").files = keptFiles;
  if (remember) history.pushState({ benchmark: key }, "", address);
  $("benchmark").focus();
  fill({ ...ownHarness, ...typed.get(key), ...typed.get("any") });
}

/** Refuses a form that has lost the chosen team, since an upload from that form would be public. */
async function fetchForm(address) {
  const response = await fetch(address).catch(() => null);
  if (!response?.ok) throw new Error("The portal did not answer, so the benchmark is as it was.");
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const audience = $("audience")?.value ?? typed.get("any")?.audience;
  if (response.redirected || (page.getElementById("file") && !offers(audience, page))) {
    throw new Error("You are no longer signed in as a member of the team, so the benchmark is as it was. Sign in, and reload this page.");
  }
  return page;
}

function protocolButtons() {
  return [...form.querySelectorAll("[data-protocol]")];
}

function isProtocol(harness = "") {
  const plain = (name) => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  return protocolButtons().some((button) => plain(button.textContent) === plain(harness));
}

export function followProtocol(button) {
  for (const other of protocolButtons()) {
    for (const [name, value] of Object.entries(JSON.parse(other.dataset.protocol))) {
      if (form.elements[name]?.value === value) form.elements[name].value = "";
    }
  }
  fill({ harness: button.textContent, ...JSON.parse(button.dataset.protocol) });
  $("harness-advice").textContent = "";
}

export async function adviseOnHarness(name) {
  const response = await fetch(`${form.dataset.advice}?${new URLSearchParams({ name, benchmark: shown })}`).catch(() => null);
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
