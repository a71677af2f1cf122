// The submission form: choosing a file, watching it go, and remembering an upload across a reload.

import { Refused, Upload, cancel } from "./upload.js";

const $ = (id) => document.getElementById(id);
const form = $("submission");
const settings = form.dataset;
const memoKey = `memboard-upload-${$("benchmark").value}`;
const SPEED_WINDOW_MS = 8000;
let upload = null;
let samples = [];

// Storage can be switched off. Then only resuming after a reload is lost.
const memo = {
  get() {
    try {
      return JSON.parse(localStorage.getItem(memoKey));
    } catch {
      return null;
    }
  },
  set(value) {
    try {
      value ? localStorage.setItem(memoKey, JSON.stringify(value)) : localStorage.removeItem(memoKey);
    } catch {}
  },
};

function size(bytes) {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${(bytes / 1024 ** power).toFixed(power ? 1 : 0)} ${["bytes", "KiB", "MiB", "GiB"][power]}`;
}

function duration(seconds) {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

function showProgress(bytes) {
  const now = performance.now();
  const total = upload.file.size;
  samples = [...samples.filter(([at]) => now - at < SPEED_WINDOW_MS), [now, bytes]];
  const speed = ((bytes - samples[0][1]) * 1000) / (now - samples[0][0]);
  const pace = speed > 0 ? ` · ${size(speed)}/s · ${duration((total - bytes) / speed)} left` : "";
  $("bar").value = bytes / total;
  $("figures").textContent = `${size(bytes)} of ${size(total)}${pace}`;
}

function showStage(text) {
  if ($("stage").textContent !== text) $("stage").textContent = text;
}

function showError(message) {
  $("error").textContent = message;
  $("error").hidden = !message;
  if (message) $("error").scrollIntoView({ block: "nearest" });
}

function showTransfer(isOn) {
  $("details").disabled = $("start").hidden = isOn;
  $("transfer").hidden = !isOn;
  $("pause").textContent = "Pause";
  $("pause").hidden = true;
  if (isOn) $("transfer").scrollIntoView({ block: "nearest" });
}

function showUnfinished() {
  const earlier = memo.get();
  $("unfinished").hidden = !earlier;
  if (!earlier) return;
  const advice = "Choose the same file and upload again: only the rest is sent.";
  $("unfinished").firstChild.textContent = `Your upload of ${earlier.name} is unfinished. ${advice}`;
  for (const [name, value] of Object.entries(earlier.fields)) {
    if (form.elements[name]) form.elements[name].value = value;
  }
}

function refuseEarly() {
  const [file] = $("file").files;
  const largest = Number(settings.largest);
  showError(file?.size > largest ? `The file is ${size(file.size)}; the limit is ${size(largest)}.` : "");
}

async function begin() {
  const { file, ...fields } = Object.fromEntries(new FormData(form));
  const { benchmark, release, run = "", ...description } = fields;
  const trouble = (message) => showStage(message ? `${message} Trying again…` : "Uploading");
  upload = new Upload(settings.api, file, { progress: showProgress, trouble });
  showError("");
  showTransfer(true);
  showProgress(0);
  showStage("Checking the file");
  const earlier = memo.get();
  const mayBeSame = earlier?.size === file.size && earlier.fields.release === release && (earlier.fields.run ?? "") === run;
  if (!(mayBeSame && (await upload.resume(earlier.receipt, description)))) {
    await upload.create({ benchmark, release, run, description }, Number(settings.head), Number(settings.tail));
  }
  memo.set({ receipt: upload.receipt, name: file.name, size: file.size, fields: { ...fields, replaces: "" } });
  $("unfinished").hidden = true;
  await send();
}

async function send() {
  samples = [];
  showStage("Uploading");
  $("pause").textContent = "Pause";
  $("pause").hidden = false;
  $("pause").focus();
  await upload.send();
  if (memo.get()?.receipt.id === upload.receipt.id) memo.set(null);
  location.assign(new URL(upload.receipt.receipt_url).pathname);
}

function failed(error) {
  if (error.name === "AbortError") return; // paused or cancelled
  upload.pause();
  if (error instanceof Refused && ["upload_expired", "file_changed"].includes(error.code)) memo.set(null);
  showTransfer(false);
  showError(error.message);
}

function togglePause() {
  if (upload.stop.signal.aborted) return send().catch(failed);
  upload.pause();
  showStage("Paused");
  $("pause").textContent = "Resume";
}

async function cancelUpload() {
  upload.pause();
  if (upload.receipt) await cancel(settings.api, upload.receipt);
  if (upload.receipt) memo.set(null);
  showTransfer(false);
  $("file").focus();
}

async function adviseOnHarness({ target }) {
  const response = await fetch(`${settings.advice}?${new URLSearchParams({ name: target.value })}`).catch(() => null);
  $("harness-advice").textContent = response?.ok ? (await response.json()).warning : "";
}

function followProtocol({ target }) {
  const fixed = { harness: target.textContent, ...JSON.parse(target.dataset.protocol) };
  for (const [name, value] of Object.entries(fixed)) form.elements[name].value = value;
  $("harness-advice").textContent = "";
}

function acceptDrops() {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  document.addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    $("drop").classList.add("over");
  });
  document.addEventListener("dragleave", () => $("drop").classList.remove("over"));
  document.addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    $("drop").classList.remove("over");
    if ($("details").disabled) return;
    if (event.dataTransfer.files.length > 1) return showError("Drop one file. Pack a run's files in a ZIP first.");
    $("file").files = event.dataTransfer.files;
    refuseEarly();
  });
}

$("benchmark").addEventListener("change", ({ target }) => {
  if (memoKey !== `memboard-upload-${target.value}`) location.search = `?benchmark=${target.value}`;
});

if ($("file")) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    begin().catch(failed);
  });
  form.elements.harness.addEventListener("change", adviseOnHarness);
  $("file").addEventListener("change", refuseEarly);
  $("pause").addEventListener("click", togglePause);
  $("cancel").addEventListener("click", cancelUpload);
  $("discard").addEventListener("click", async () => {
    const earlier = memo.get();
    if (earlier) await cancel(settings.api, earlier.receipt);
    memo.set(null);
    showUnfinished();
  });
  for (const button of form.querySelectorAll("[data-protocol]")) button.addEventListener("click", followProtocol);
  acceptDrops();
  showUnfinished();
}
