// What was typed for a rejected upload stays in this tab, so that the form can offer it for the next try.

const KEY = "memboard-rejected";

/** Gives the id, file name and fields of the rejected upload, or null. Storage can be switched off. */
export function recall() {
  try {
    return JSON.parse(sessionStorage.getItem(KEY));
  } catch {
    return null;
  }
}

export function keep(upload) {
  try {
    sessionStorage.setItem(KEY, JSON.stringify(upload));
  } catch {}
}

export function forget() {
  try {
    sessionStorage.removeItem(KEY);
  } catch {}
}
