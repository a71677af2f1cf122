// The panel that shows an upload's progress.

const $ = (id) => document.getElementById(id);
const SPEED_WINDOW_MS = 8000;
let samples = [];

export function size(bytes) {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${(bytes / 1024 ** power).toFixed(power ? 1 : 0)} ${["bytes", "KiB", "MiB", "GiB"][power]}`;
}

function duration(seconds) {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export function showProgress(bytes, total) {
  const now = performance.now();
  samples = [...samples.filter(([at]) => now - at < SPEED_WINDOW_MS), [now, bytes]];
  const speed = ((bytes - samples[0][1]) * 1000) / (now - samples[0][0]);
  const pace = speed > 0 ? ` · ${size(speed)}/s · ${duration((total - bytes) / speed)} left` : "";
  $("bar").value = bytes / total;
  $("figures").textContent = `${size(bytes)} of ${size(total)}${pace}`;
}

export function showStage(text) {
  if ($("stage").textContent !== text) $("stage").textContent = text;
}

export function showSending() {
  samples = [];
  showStage("Uploading");
  $("pause").textContent = "Pause";
  $("pause").hidden = false;
  $("pause").focus();
}

export function showPaused() {
  showStage("Paused");
  $("pause").textContent = "Resume";
}

export function showTransfer(isOn) {
  if (!$("transfer")) return; // no release is installed
  $("details").disabled = $("start").hidden = isOn;
  $("transfer").hidden = !isOn;
  $("pause").hidden = true;
  if (isOn) $("transfer").scrollIntoView({ block: "nearest" });
}
