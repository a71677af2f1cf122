// The submissions that this browser knows, newest first. Storage can be switched off: then it knows none.
//
// Each has id, token, path, name, release and `at`, the time of its upload. An unfinished upload also has `upload`: file, size and fields.

const PREFIX = "memboard-submission-";
const FORMER_PREFIX = "memboard-upload-"; // one unfinished upload for each benchmark

export function all() {
  try {
    Object.keys(localStorage).filter((key) => key.startsWith(FORMER_PREFIX)).forEach(convert);
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
    return keys.map((key) => JSON.parse(localStorage.getItem(key))).sort((a, b) => b.at - a.at);
  } catch {
    return [];
  }
}

/** Adds to what is known of it. Each has a key of its own, so that two tabs do not overwrite each other. */
export function remember(id, facts) {
  try {
    const known = JSON.parse(localStorage.getItem(PREFIX + id)) ?? { id, at: Date.now() };
    localStorage.setItem(PREFIX + id, JSON.stringify({ ...known, ...facts }));
  } catch {}
}

export function rememberUpload({ id, token, receipt_url, team_url }, upload) {
  const { memory, benchmark, release } = upload.fields;
  const submission = { id, token, path: new URL(team_url ?? receipt_url).pathname, name: memory, release: `${benchmark} ${release}`, upload };
  remember(id, submission);
  return submission;
}

export function forget(id) {
  try {
    localStorage.removeItem(PREFIX + id);
  } catch {}
}

function convert(key) {
  const { receipt, name, size, fields } = JSON.parse(localStorage.getItem(key));
  rememberUpload(receipt, { file: name, size, fields });
  localStorage.removeItem(key);
}
