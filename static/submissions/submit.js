// The submission form: sending the chosen file, and taking up an upload that was left unfinished.

import * as fields from "./fields.js";
import { showOwn } from "./own.js";
import * as rejected from "./rejected.js";
import * as remembered from "./remembered.js";
import { showPaused, showProgress, showSending, showStage, showTransfer, size } from "./transfer.js";
import { discard, showUnfinished, unfinishedUploads } from "./unfinished.js";
import { Refused, Upload } from "./upload.js";

const $ = (id) => document.getElementById(id);
const form = $("submission");
const { api, head, tail, largest } = form.dataset;
let upload = null;
let underWay = null; // its submission, once it is known which that is
let takenUp = null; // the unfinished upload from which the form was filled in

function showError(message) {
  $("error").textContent = message;
  $("error").hidden = !message;
  if (message) $("error").scrollIntoView({ block: "nearest" });
}

function whyRefused(file) {
  if (file?.size === 0) return "The file is empty, or is a folder. Pack a run's files in a ZIP first.";
  return file?.size > Number(largest) ? `The file is ${size(file.size)}; the limit is ${size(Number(largest))}.` : "";
}

function fileChosen() {
  const [file] = $("file").files;
  showError(whyRefused(file));
  if (file) fields.noticeSample(file.name);
  if (file && takenUp && !isOfFile(takenUp, file)) forgetReplaced(takenUp);
}

/** A file may have been renamed, or written again, since its upload began. */
function isOfFile({ upload: earlier }, file) {
  return earlier.file === file.name || earlier.size === file.size;
}

/** One upload's link to the run that it replaces would let the next upload take a row off the board. */
function forgetReplaced(submission) {
  fields.forget({ replaces: submission.upload.fields.replaces });
  takenUp = null;
}

function filesDropped(files) {
  if (files.length > 1) return showError("Drop one file. Pack a run's files in a ZIP first.");
  $("file").files = files;
  fileChosen();
}

async function begin() {
  const [file] = $("file").files;
  showError(whyRefused(file));
  if (whyRefused(file)) return;
  const typed = fields.values();
  const { benchmark, release, run = "", audience = "", ...description } = typed;
  underWay = null;
  upload = new Upload(api, file, {
    progress: (bytes) => showProgress(bytes, file.size),
    trouble: (message) => showStage(message ? `${message} Trying again…` : "Uploading"),
  });
  showTransfer(true);
  showProgress(0, file.size);
  showStage("Checking the file");
  const attempt = upload;
  const earlier = (await unfinishedUploads(api)).filter((submission) => isOfFile(submission, file));
  attempt.stop.signal.throwIfAborted();
  requireSamePrivacy(earlier, audience);
  if (!(await resumeEarlier(earlier, typed, description))) {
    const [visibility, team] = audience.split(" ");
    const owner = team ? { team: Number(team), private: visibility === "private" } : {};
    await upload.create({ benchmark, release, run, description, ...owner }, Number(head), Number(tail), $("audience")?.dataset.csrf);
  }
  underWay = remembered.rememberUpload(upload.receipt, { file: file.name, size: file.size, fields: typed });
  for (const { id, hasEnded } of earlier) {
    if (hasEnded) remembered.forget(id);
  }
  $("unfinished").hidden = true;
  dropRejected();
  await send();
}

/** A file whose upload began in private is sent to nobody else until that upload is discarded. */
function requireSamePrivacy(earlier, audience) {
  const other = earlier.find(({ upload }) => fields.isPrivate(upload.fields) && upload.fields.audience !== audience);
  if (!other) return;
  throw new Error(
    `Your upload of ${other.upload.file} began as private to a team, so nothing was sent. ` +
      "Continue it while you are signed in as a member. To show the run to others instead, discard that upload first.",
  );
}

function isSame(one, other) {
  const plain = (value) => (value === "anyone" ? "" : (value ?? "")); // as when nobody is signed in
  return plain(one) === plain(other);
}

async function resumeEarlier(submissions, typed, description) {
  const attempt = upload;
  for (const submission of submissions) {
    const { id, token, path, upload: earlier } = submission;
    if (earlier.size !== attempt.file.size) continue;
    if (["benchmark", "release", "run", "audience"].some((name) => !isSame(earlier.fields[name], typed[name]))) continue;
    attempt.stop.signal.throwIfAborted();
    underWay = submission;
    if (await attempt.resume({ id, token, receipt_url: location.origin + path }, description)) return true;
    underWay = null;
  }
  attempt.stop.signal.throwIfAborted();
  return false;
}

async function send() {
  showSending();
  await upload.send();
  forgetReplaced(underWay); // Back shows this form again
  location.assign(underWay.path);
}

function failed(error) {
  if (error.name === "AbortError") return; // paused or cancelled
  upload?.pause();
  const cannotResume = error instanceof Refused && error.code === "file_changed" && underWay;
  if (cannotResume && !fields.isPrivate(underWay.upload.fields)) remembered.remember(underWay.id, { upload: null });
  showTransfer(false);
  if (error.code === "field_invalid") fields.markRefused(error.message);
  showError(error.message);
  refresh();
}

function togglePause() {
  if (upload.stop.signal.aborted) return send();
  upload.pause();
  showPaused();
}

async function cancelUpload() {
  if (!confirm("Cancel this upload? What has been sent is discarded. To keep it, press Pause instead.")) return;
  upload.pause();
  if (underWay && !(await discard(api, underWay))) return;
  if (takenUp) forgetReplaced(takenUp);
  showTransfer(false);
  $("file").focus();
  await refresh();
}

async function continueUpload(submission) {
  const { benchmark, audience } = submission.upload.fields;
  await fields.showBenchmark(benchmark);
  if (!$("file")) return; // the page says why this benchmark takes no uploads
  if (!fields.offers(audience)) throw new Error("That upload belongs to a team. Sign in as one of its members to continue it.");
  showError("");
  takeUp(submission);
  $("file").focus();
}

function takeUp(submission) {
  fields.fill(submission.upload.fields);
  takenUp = submission;
}

async function discardUpload(submission) {
  if (!confirm(`Discard what has been sent of ${submission.upload.file}?`)) return;
  if (await discard(api, submission)) fields.forget(submission.upload.fields);
  showError("");
  await refresh();
}

/** Gives the unfinished uploads. */
async function refresh() {
  const unfinished = await unfinishedUploads(api);
  showUnfinished(unfinished, {
    continue: (submission) => continueUpload(submission).catch(failed),
    discard: (submission) => discardUpload(submission).catch(failed),
  });
  showOwn();
  return unfinished;
}

// Also after Back, when the browser may show the page just as it was left.
async function arrive() {
  upload?.pause();
  showTransfer(false);
  const unfinished = await refresh();
  const here = unfinished.find(({ upload }) => upload.fields.benchmark === $("benchmark").value);
  if ($("details").disabled) return;
  if (!here) return offerRejected();
  if (mayFillWith(here.upload.fields)) takeUp(here);
  scrollTo(0, 0);
}

/** An earlier upload's values go only into an empty form, and only if the same people would see the run. */
function mayFillWith({ audience }) {
  const wantedTeam = new URLSearchParams(location.search).get("team");
  const suitsTeam = fields.offers(audience) && (!wantedTeam || wantedTeam === fields.teamOf(audience));
  return suitsTeam && !form.elements.memory?.value;
}

function offerRejected() {
  const earlier = rejected.recall();
  if (!$("file") || earlier?.fields.benchmark !== $("benchmark").value || !mayFillWith(earlier.fields)) return;
  const { release, ...typed } = earlier.fields;
  const isStillOpen = [...$("release").options].some(({ value }) => value === release);
  fields.fill(isStillOpen ? earlier.fields : typed);
  const replacing = earlier.replaced ? " To replace an earlier run, paste its receipt again under “Optional details”." : "";
  $("next-try").firstChild.textContent = `The form holds what you typed for ${earlier.file}, which was rejected.${replacing}`;
  $("next-try").hidden = false;
}

function dropRejected() {
  rejected.forget();
  $("next-try").hidden = true;
}

// The form's contents are replaced when the benchmark changes, so the form itself listens.
form.addEventListener("submit", (event) => {
  event.preventDefault();
  begin().catch(failed);
});
// The browser can point at a field that it finds invalid only if the field is unfolded.
form.addEventListener("invalid", ({ target }) => fields.unfold(target), { capture: true });
form.addEventListener("change", ({ target }) => {
  target.removeAttribute("aria-invalid");
  if (target.name === "benchmark") fields.showBenchmark(target.value).then(offerRejected).catch(failed);
  if (target.name === "harness") fields.adviseOnHarness(target.value);
  if (target.name === "file") fileChosen();
  if (target.name === "audience") fields.explainAudience();
});
form.addEventListener("click", ({ target }) => {
  if (target.dataset.protocol) fields.followProtocol(target);
  if (target.id === "pause") togglePause()?.catch(failed);
  if (target.id === "cancel") cancelUpload().catch(failed);
});
$("next-try").querySelector("button").addEventListener("click", () => {
  fields.forget(fields.values());
  dropRejected();
});
addEventListener("popstate", ({ state }) => {
  if (state && !$("details").disabled) fields.showBenchmark(state.benchmark, false).catch(failed);
});
addEventListener("pageshow", () => arrive().catch(failed));
history.scrollRestoration = "manual"; // or a reload would hide the notice of an unfinished upload
fields.acceptDrops(filesDropped);
