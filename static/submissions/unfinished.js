// The notices of uploads that were begun in this browser and can still be resumed.

import { isPrivate, offers } from "./fields.js";
import * as remembered from "./remembered.js";
import { cancel, statusOf } from "./upload.js";

const list = document.getElementById("unfinished");

/**
 * Those that the portal does not know to have ended. A private one that ended unsent is given too, with `hasEnded`,
 * so that its file does not start afresh in public.
 */
export async function unfinishedUploads(api) {
  const candidates = remembered.all().filter(({ upload }) => upload);
  const statuses = await Promise.all(candidates.map((submission) => statusOf(api, submission)));
  return candidates.flatMap((submission, n) => {
    if (statuses[n] === "uploading" || statuses[n] === null) return [submission];
    if (["expired", "unknown"].includes(statuses[n]) && isPrivate(submission.upload.fields)) return [{ ...submission, hasEnded: true }];
    // Until it has a verdict, the portal may reopen an upload for a part that arrived damaged.
    if (!["queued", "validating"].includes(statuses[n])) remembered.remember(submission.id, { upload: null });
    return [];
  });
}

/** Ends an upload. If it turns out to be complete, this goes to its receipt. Gives whether it was cancelled. */
export async function discard(api, submission) {
  const status = await cancel(api, submission);
  if (status === null) throw new Error("The portal did not answer, so the upload is not cancelled. Try again.");
  if (status === "expired" || status === "unknown") {
    remembered.forget(submission.id);
    return true;
  }
  location.assign(`${submission.path}?done=too-late`);
  return false;
}

/** `on` has continue(submission) and discard(submission). */
export function showUnfinished(submissions, on) {
  list.hidden = !submissions.length;
  list.replaceChildren(...submissions.map((submission) => notice(submission, on)));
}

function notice(submission, on) {
  const item = document.getElementById("unfinished-entry").content.firstElementChild.cloneNode(true);
  const kind = isPrivate(submission.upload.fields) ? "private upload" : "upload";
  item.firstChild.textContent = `Your ${kind} of ${submission.upload.file} is unfinished. ${advice(submission)}`;
  for (const button of item.querySelectorAll("button")) button.addEventListener("click", () => on[button.dataset.do](submission));
  return item;
}

function advice({ upload, hasEnded }) {
  if (document.getElementById("file") && !offers(upload.fields.audience)) return "Sign in as a member of its team to continue it.";
  if (hasEnded) return "It has ended, so continuing it sends the whole file again.";
  return "Choose the same file and upload it again. Only the missing parts are sent.";
}
